package dev.berth.kube.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class RecordsTest {
  private final InMemoryRecordStore store = new InMemoryRecordStore();
  private final RecordHealth health = new RecordHealth("berth");

  @Test
  void theStoreInMemoryChecksVersions() throws StoreException {
    StoreContract.check(store);
  }

  @Test
  void aNameThatNoObjectCouldHaveIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new RecordName("usage", "../pods"))
        .withMessageContaining("DNS labels");
  }

  @Test
  void aFailureIsShownUntilItsKeeperSucceeds() {
    store.failWith("it is forbidden");
    try (Keepers keepers = new Keepers(health, Thread::new)) {
      keepers.start(new Lister("usage", store));
      keepers.start(new Lister("memory", store));
      keepers.flush();

      assertThat(health.problems()).containsExactly("Cannot keep memory, usage: it is forbidden");
      assertThat(health.failingTopics()).isEqualTo(2);

      store.failWith(null);
      keepers.flush();

      assertThat(health.problems()).isEmpty();
    }
  }

  @Test
  void theHookFlushesAtMostOnceInTenSeconds() {
    AtomicInteger flushes = new AtomicInteger();
    AtomicLong nanos = new AtomicLong();
    FlushHook hook = new FlushHook(flushes::incrementAndGet, nanos::get);

    assertThat(hook.call()).isTrue();
    nanos.addAndGet(Duration.ofSeconds(9).toNanos());
    assertThat(hook.call()).isFalse();
    nanos.addAndGet(Duration.ofSeconds(1).toNanos());
    assertThat(hook.call()).isTrue();

    assertThat(flushes).hasValue(2);
  }

  private record Lister(String topic, RecordStore store) implements Keeper {
    @Override
    public Duration period() {
      return Duration.ofHours(1);
    }

    @Override
    public void keep() throws StoreException {
      store.list(topic);
    }

    @Override
    public void flush() throws StoreException {
      keep();
    }
  }
}
