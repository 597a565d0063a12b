import { describeContract } from '../contract/contract.ts';
import { codebuddy } from './rigs.ts';

describeContract(codebuddy);
