package dev.berth.kube.usage;

import dev.berth.kube.records.InMemoryRecordStore;
import dev.berth.kube.records.RecordName;
import dev.berth.kube.records.RecordStore;
import dev.berth.kube.records.StoreException;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One replica's way to a store, on which answers get lost and writes are overtaken. */
final class UnreliableStore implements RecordStore {
  private final InMemoryRecordStore store;
  BooleanSupplier losesAnswer = () -> false;

  /** Runs once, between the next write's sending and its arrival. */
  Runnable beforeNextWrite = () -> {};

  UnreliableStore(InMemoryRecordStore store) {
    this.store = store;
  }

  @Override
  public List<Listed> list(String topic) throws StoreException {
    return store.list(topic);
  }

  @Override
  public Optional<Stored> read(RecordName name) throws StoreException {
    return store.read(name);
  }

  @Override
  public String write(RecordName name, int format, byte[] data, @Nullable String version)
      throws StoreException {
    Runnable overtaking = beforeNextWrite;
    beforeNextWrite = () -> {};
    overtaking.run();
    String written = store.write(name, format, data, version);
    answer();
    return written;
  }

  @Override
  public void delete(RecordName name, String version) throws StoreException {
    store.delete(name, version);
    answer();
  }

  private void answer() throws StoreException {
    if (losesAnswer.getAsBoolean()) {
      throw new StoreException("the answer was lost");
    }
  }
}
