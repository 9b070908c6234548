package dev.berth.kube.records;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A store with the API server's checks and no API server, for the demo and for tests. */
public final class InMemoryRecordStore implements RecordStore {
  private final SortedMap<RecordName, Stored> records =
      new TreeMap<>(Comparator.comparing(RecordName::topic).thenComparing(RecordName::key));
  private long writes;
  private @Nullable String outage;

  @Override
  public synchronized List<Listed> list(String topic) throws StoreException {
    checkOutage();
    return records.entrySet().stream()
        .filter(entry -> entry.getKey().topic().equals(topic))
        .map(entry -> new Listed(entry.getKey(), entry.getValue().version()))
        .toList();
  }

  @Override
  public synchronized Optional<Stored> read(RecordName name) throws StoreException {
    checkOutage();
    return Optional.ofNullable(records.get(name))
        .map(stored -> new Stored(stored.format(), stored.data().clone(), stored.version()));
  }

  @Override
  public synchronized String write(
      RecordName name, int format, byte[] data, @Nullable String version) throws StoreException {
    RecordStore.checkWrite(name, format, data);
    checkOutage();
    Stored old = records.get(name);
    if (!Objects.equals(version, old == null ? null : old.version())) {
      throw new StoreException.Conflict(name);
    }
    String next = Long.toString(++writes);
    records.put(name, new Stored(format, data.clone(), next));
    return next;
  }

  @Override
  public synchronized void delete(RecordName name, String version) throws StoreException {
    checkOutage();
    Stored old = records.get(name);
    if (old == null) {
      return;
    }
    if (!old.version().equals(version)) {
      throw new StoreException.Conflict(name);
    }
    records.remove(name);
    writes++;
  }

  /** Every call fails with this cause, until it is null again. */
  public synchronized void failWith(@Nullable String cause) {
    outage = cause;
  }

  /** The writes and deletions that were made. */
  public synchronized long writes() {
    return writes;
  }

  public synchronized int count() {
    return records.size();
  }

  /** Of all data. The API server keeps a third more, as base64. */
  public synchronized long bytes() {
    return records.values().stream().mapToLong(stored -> stored.data().length).sum();
  }

  private void checkOutage() throws StoreException {
    if (outage != null) {
      throw new StoreException(outage);
    }
  }
}
