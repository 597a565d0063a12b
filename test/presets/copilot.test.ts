import { describeContract } from '../contract/contract.ts';
import { copilot } from './rigs.ts';

describeContract(copilot);
