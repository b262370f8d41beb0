import { afterEach, expect, jest, test } from '@jest/globals';
import { cancelOnSignals } from '../src/lifetime.js';

afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});

// The engine may take 5 s to return, and the runner sends its next signal after 7.5 s.
test.each(['SIGINT', 'SIGTERM'])('%s cancels the run, and ends the process after 6 to 7 s', (name) => {
  jest.useFakeTimers();
  const on = jest.spyOn(process, 'on').mockReturnThis();
  const exit = jest.spyOn(process, 'exit').mockReturnValue(undefined);
  const cancelled = cancelOnSignals();

  new Map(on.mock.calls).get(name)();

  expect(cancelled.reason.message).toBe(`The run was cancelled by ${name}.`);
  jest.advanceTimersByTime(6000);
  expect(exit).not.toHaveBeenCalled();
  jest.advanceTimersByTime(1000);
  expect(exit.mock.calls).toEqual([[1]]);
});
