import { describeContract } from '../contract/contract.ts';
import { omp } from './rigs.ts';

describeContract(omp);
