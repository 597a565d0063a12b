import { claudeAcp } from '../acp/rigs.ts';
import { describeContract } from './contract.ts';

describeContract(claudeAcp(2));
