const END_RECORD = Buffer.from('PK\x05\x06', 'latin1');
/** Midnight on 1 January 1980, the earliest that the format can hold, as its time and date fields. */
const DOS_EPOCH_TIMESTAMP = 0x0021_0000;

/** The archive library sets each entry's timestamp to the current time, and the same run must give the same bytes. */
export function resetZipTimestamps(zip: Buffer): Buffer {
  const endRecordOffset = zip.lastIndexOf(END_RECORD);
  let entryOffset = zip.readUInt32LE(endRecordOffset + 16);
  for (let remainingCount = zip.readUInt16LE(endRecordOffset + 10); remainingCount > 0; remainingCount--) {
    const localHeaderOffset = zip.readUInt32LE(entryOffset + 42);
    zip.writeUInt32LE(DOS_EPOCH_TIMESTAMP, entryOffset + 12);
    zip.writeUInt32LE(DOS_EPOCH_TIMESTAMP, localHeaderOffset + 10);
    const [nameLength, extraLength, commentLength] = [
      zip.readUInt16LE(entryOffset + 28),
      zip.readUInt16LE(entryOffset + 30),
      zip.readUInt16LE(entryOffset + 32),
    ];
    entryOffset += 46 + nameLength + extraLength + commentLength;
  }
  return zip;
}
