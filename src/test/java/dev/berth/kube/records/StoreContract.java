package dev.berth.kube.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.berth.kube.records.RecordStore.Listed;
import dev.berth.kube.records.RecordStore.Stored;
import java.util.Random;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What every store must do, so that the one in memory stands in for the API server. */
public final class StoreContract {
  private StoreContract() {}

  public static void check(RecordStore store) throws StoreException {
    RecordName name = new RecordName("trial", "b");
    RecordName sibling = new RecordName("trial", "a");
    byte[] one = {1};
    byte[] largest = new byte[RecordStore.MOST_BYTES];
    new Random(1).nextBytes(largest);
    assertThat(store.read(name)).isEmpty();

    String first = store.write(name, 1, one, null);
    String second = store.write(name, 2, largest, first);
    String ofSibling = store.write(sibling, 1, new byte[0], null);
    store.write(new RecordName("other", "a"), 1, one, null);

    assertConflict(() -> store.write(name, 1, one, null));
    assertConflict(() -> store.write(name, 1, one, first));
    assertConflict(() -> store.delete(name, first));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> store.write(name, 1, new byte[largest.length + 1], second));
    Stored stored = store.read(name).orElseThrow();
    assertThat(stored.format()).isEqualTo(2);
    assertThat(stored.data()).isEqualTo(largest);
    assertThat(stored.version()).isEqualTo(second);
    assertThat(store.list("trial"))
        .containsExactly(new Listed(sibling, ofSibling), new Listed(name, second));

    store.delete(name, second);
    store.delete(name, second);

    assertConflict(() -> store.write(name, 1, one, second));
    assertThat(store.list("trial")).containsExactly(new Listed(sibling, ofSibling));
  }

  private static void assertConflict(ThrowingCallable call) {
    assertThatExceptionOfType(StoreException.Conflict.class).isThrownBy(call);
  }
}
