package dev.berth.kube.records;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The records of one installation. Thread-safe, and every call may block, so the planner's thread
 * makes none.
 *
 * <p>A <em>version</em> is the API server's, and changes with each write. A <em>format</em> is the
 * writer's, and says how to read the data.
 */
public interface RecordStore {
  /** As base64, this leaves half of what etcd takes by default. */
  int MOST_BYTES = 512 * 1024;

  /** In the order of their keys, and without their data. */
  List<Listed> list(String topic) throws StoreException;

  Optional<Stored> read(RecordName name) throws StoreException;

  /**
   * Returns the new version. After a failure other than a conflict, the write may have been made.
   *
   * @param data at most {@link #MOST_BYTES}
   * @param version the one that is replaced, or null if there is to be no such record yet
   * @throws StoreException.Conflict if the record has another version, or has gone
   */
  String write(RecordName name, int format, byte[] data, @Nullable String version)
      throws StoreException;

  /**
   * Does nothing if there is no such record.
   *
   * @throws StoreException.Conflict if it has another version
   */
  void delete(RecordName name, String version) throws StoreException;

  record Listed(RecordName name, String version) {}

  @SuppressWarnings("ArrayRecordComponent") // It is neither compared nor shared.
  record Stored(int format, byte[] data, String version) {}

  /** For implementations. */
  static void checkWrite(RecordName name, int format, byte[] data) {
    if (format < 1 || data.length > MOST_BYTES) {
      throw new IllegalArgumentException(
          "%s has format %d and %d bytes, but formats start at 1 and a record holds at most %d bytes"
              .formatted(name, format, data.length, MOST_BYTES));
    }
  }
}
