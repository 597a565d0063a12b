import { gemini } from '../acp/rigs.ts';
import { describeContract } from './contract.ts';

describeContract(gemini);
