/** A node:test reporter that says nothing: formatting results costs more than most tests do. */
import { Transform } from 'node:stream';

export default new Transform({ writableObjectMode: true, transform: (_event, _encoding, done) => done() });
