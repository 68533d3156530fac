import { utimesSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { afterEachCall, stopClock } from '../support/intercept.js';
import { failureOf } from '../support/sandbox.js';
import { synced, version } from '../support/synced.js';

/** What a process leaves beside the lock while it changes it: its machine, its id and its start. No id is this high. */
const TICKET = '.registry.lock.json.0badcafe-99999999-1-abc.lock';

/** A project with an update to install, on a shared disk where another machine has just taken the lock. */
async function heldElsewhere() {
  const { server, box, sources } = await synced();
  server.publish(version(2));
  stopClock();
  const renewTicket = () => utimesSync(box.path(TICKET), new Date(), new Date());
  box.write({ [TICKET]: '' });
  renewTicket();

  /** Starts a sync, and returns when that has come back to the ticket several times. */
  const startWaitingSync = async () => {
    let looks = 0;
    const waiting = new Promise((resolve) => {
      afterEachCall('statSync', (path) => path === box.path(TICKET) && ++looks === 4 && resolve('waiting'));
    });
    const done = sources.sync();
    expect(await Promise.race([waiting, done.then(() => 'finished')])).toBe('waiting');
    return { done };
  };
  return { box, sources, renewTicket, startWaitingSync };
}

const passSeconds = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);

test("a sync waits while another machine's ticket is fresh, and goes on once it is gone", async () => {
  const { box, startWaitingSync } = await heldElsewhere();
  const lock = box.read('registry.lock.json');
  passSeconds(55);
  const { done } = await startWaitingSync();
  expect(box.has(TICKET)).toBe(true);
  expect(box.read('registry.lock.json')).toBe(lock);
  box.remove(TICKET);
  expect((await done).updated).toEqual(['team:a']);
});

test("another machine's ticket is removed once it is a minute old", async () => {
  const { box, sources } = await heldElsewhere();
  passSeconds(65);
  expect((await sources.sync()).updated).toEqual(['team:a']);
  expect(box.has(TICKET)).toBe(false);
});

test('a sync gives up when another machine holds the lock for two minutes', async () => {
  const { box, renewTicket, startWaitingSync } = await heldElsewhere();
  const lock = box.read('registry.lock.json');
  const { done } = await startWaitingSync();
  passSeconds(125);
  renewTicket();
  expect((await failureOf(() => done)).code).toBe('BUSY');
  expect(box.has(TICKET)).toBe(true);
  expect(box.read('registry.lock.json')).toBe(lock);
});
