import dns from 'node:dns';
import net from 'node:net';
import { ISOLATED_ENV } from './command.ts';

// Google's libraries ask the metadata server for credentials unless told not to.
process.env.METADATA_SERVER_DETECTION = 'none';
process.env.GCE_METADATA_HOST = '127.0.0.1:1';
// With no token, the library turns to the first gcloud or heroku on the PATH.
process.env.PATH = ISOLATED_ENV.PATH;

const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/;
const originalConnect = net.Socket.prototype.connect;

// No test can reach anything but loopback, whichever client it uses.
net.Socket.prototype.connect = function (...args) {
  const [first, second] = Array.isArray(args[0]) ? args[0] : args;
  const host = typeof first === 'object' ? first.host : second;
  if (typeof host === 'string' && !first.path && !LOOPBACK.test(host)) {
    const error = new Error(`A test tried to reach ${host}; tests talk to loopback only`);
    // nock connects its mock socket by the vendor's host name, with a lookup that gives a loopback address.
    const { lookup } = first;
    if (!lookup || net.isIP(host) || lookup === dns.lookup) throw error;
    first.lookup = (name, options, callback) =>
      lookup(name, options, (lookupError, result, family) => {
        const isLoopback = [result].flat().every((entry) => LOOPBACK.test(entry?.address ?? entry));
        callback(lookupError ?? (isLoopback ? null : error), result, family);
      });
  }
  return originalConnect.apply(this, args);
};
