package dev.berth.kube.memory;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.pod;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import dev.berth.core.Facts;
import dev.berth.core.FakeOutbox;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Why;
import dev.berth.core.decision.log.DecisionQuery;
import dev.berth.core.lookup.Found;
import dev.berth.core.lookup.Subject;
import dev.berth.core.memory.Memory;
import dev.berth.core.plan.Lookup;
import dev.berth.core.plan.Planner;
import dev.berth.kube.loop.Authority;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.records.InMemoryRecordStore;
import dev.berth.kube.records.RecordHealth;
import dev.berth.kube.records.RecordName;
import dev.berth.kube.records.StoreException;
import dev.berth.metrics.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One leader after another, over one store. */
class KeepersTest {
  private final InMemoryRecordStore store = new InMemoryRecordStore();
  private final List<Leader> leaders = new ArrayList<>();
  private volatile Instant now = Facts.START;
  private final InstantSource clock = () -> now;

  private final class Leader {
    final RecordHealth health = new RecordHealth("berth");
    final PlannerLoop loop =
        new PlannerLoop(
            clock, Authority.SOLE, new Metrics(new SimpleMeterRegistry()), ofMinutes(1));
    final EvictionKeeper evictions = new EvictionKeeper(store, health, loop, clock);
    final MemoryKeeper memory = new MemoryKeeper(store, health, loop, clock);

    Leader() {
      leaders.add(this);
      loop.start(new Planner(clock, new FakeOutbox()));
      loop.factsLoaded();
      await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(1)).until(loop::isReady);
    }

    Leader keep() throws Exception {
      evictions.keep();
      memory.keep();
      loop.awaitPass(ofMinutes(1));
      return this;
    }

    Leader evict(String namespace, String pod) {
      evictions.note(Evictions.of(namespace, pod, now));
      return this;
    }

    /** Gives it something to remember: a workload with pods of two ages. */
    Leader see(String workload) {
      return tell(
          planner -> {
            planner.putPod(pod(workload + 1, cpus(1)).workload(workload).aged(500).info());
            planner.putPod(pod(workload + 2, cpus(1)).workload(workload).info());
          });
    }

    Leader tell(Consumer<Planner> input) {
      loop.submit(input);
      loop.awaitPass(ofMinutes(1));
      return this;
    }

    <T> T read(Function<Planner, T> query) {
      return loop.read(query).join();
    }

    /** Newest first. */
    List<String> victims() {
      return read(planner -> planner.decisions().find(Decision::isRemoval, Integer.MAX_VALUE))
          .stream()
          .map(decision -> decision.pod().name())
          .toList();
    }
  }

  @AfterEach
  void stop() {
    leaders.forEach(leader -> leader.loop.close());
  }

  private void pass(Duration time) {
    now = now.plus(time);
  }

  private Instant ageInTheNextLeader(String workload) throws Exception {
    Leader next = new Leader();
    next.tell(planner -> planner.putPod(pod(workload + 2, cpus(1)).workload(workload).info()))
        .keep();
    return next.read(Planner::memories).stream()
        .map(memory -> ((Memory.Age) memory).createdAt())
        .findFirst()
        .orElse(Facts.START);
  }

  @Test
  void theNextLeaderTellsWhoEvictedAPodOrAWorkload() throws Exception {
    new Leader().evict("guest", "train-0").keep();
    pass(ofDays(6));

    Leader next = new Leader().keep();

    Why why = next.read(planner -> planner.why("guest", "train-0"));
    assertThat(why.state()).isEqualTo(Why.State.EVICTED);
    assertThat(why.reason()).isEqualTo(Evictions.RECLAIM.reason());
    assertThat(why.counterpart()).isEqualTo(Evictions.RECLAIM.counterpart());
    Subject job = Subject.readings("job/train", "guest").get(0);
    assertThat(next.read(planner -> new Lookup(planner).finder().find(job)).map(Found::pod))
        .contains("train-0");
  }

  @Test
  void anEvictionIsDroppedAfterAWeekAndItsRecordWithIt() throws Exception {
    Leader leader = new Leader().evict("guest", "old").keep();
    pass(ofDays(2));
    leader.evict("guest", "new").keep();
    pass(ofDays(5));

    assertThat(new Leader().keep().victims()).containsExactly("new");

    pass(ofDays(2));
    leader.keep();
    assertThat(store.count()).isZero();
  }

  @Test
  void aFloodErasesNoOtherTenantsEvictionsAndStaysInBounds() throws Exception {
    Leader leader = new Leader().evict("quiet", "only");
    for (int i = 0; i < EvictionKeeper.MOST + 100; i++) {
      pass(ofSeconds(1));
      leader.evict("noisy", "p" + i);
    }
    leader.keep();
    long writes = store.writes();

    leader.evict("noisy", "z").keep();

    assertThat(store.writes() - writes).isEqualTo(1);
    assertThat(store.count()).isLessThanOrEqualTo(48);
    assertThat(new Leader().keep().victims())
        .hasSize(EvictionKeeper.MOST)
        .contains("z")
        .endsWith("p102", "only");
  }

  @Test
  void earlierEvictionsReadAsOlderThanWhatWasDecidedWhileTheyWereRead() throws Exception {
    new Leader().evict("guest", "old").keep();
    Leader next = new Leader();
    var unused = next.evictions.begun().thenRun(() -> next.see("w"));

    next.keep();

    List<Decision> all = next.read(planner -> planner.decisions().find(DecisionQuery.ALL, 10));
    assertThat(all).extracting(Decision::isRemoval).containsExactly(false, false, true);
  }

  @Test
  void whatHappensInAnOutageIsStoredBesideTheEarlierOnceItEnds() throws Exception {
    new Leader().evict("guest", "before").keep();
    pass(ofMinutes(1));
    store.failWith("the CRD is missing");
    Leader leader = new Leader().see("w").evict("guest", "during");
    assertThatExceptionOfType(StoreException.class).isThrownBy(leader.evictions::keep);
    assertThatExceptionOfType(StoreException.class).isThrownBy(leader.memory::keep);
    assertThat(leader.evictions.begun()).isDone();
    assertThat(leader.memory.begun()).isDone();

    store.failWith(null);
    leader.keep().keep();

    assertThat(leader.victims()).containsExactly("before");
    assertThat(new Leader().keep().victims()).containsExactly("during", "before");
    assertThat(ageInTheNextLeader("w")).isBefore(Facts.START);
  }

  @Test
  void twoLeadersThatOverlapLoseNoEviction() throws Exception {
    Leader old = new Leader().keep();
    Leader next = new Leader().keep();
    old.evict("guest", "late").evictions.flush();

    next.evict("guest", "early").evictions.flush();

    assertThat(new Leader().keep().victims()).containsExactlyInAnyOrder("late", "early");
  }

  @ParameterizedTest
  @CsvSource({
    "evictions, 2, 0, has the later format 2",
    "memory, 2, 0, has the later format 2",
    "evictions, 1, 9, is damaged",
    "memory, 1, 9, is damaged"
  })
  void aRecordThatCannotBeReadIsReportedAndLeftAlone(
      String topic, int format, int cut, String problem) throws Exception {
    new Leader().evict("guest", "lost").see("lost").keep().keep();
    RecordName name = new RecordName(topic, "00");
    var whole = store.read(name).orElseThrow();
    byte[] data = Arrays.copyOf(whole.data(), whole.data().length - cut);
    String version = store.write(name, format, data, whole.version());

    Leader leader = new Leader().evict("guest", "kept").see("w").keep().keep();

    assertThat(leader.health.problems())
        .singleElement()
        .asString()
        .startsWith("The Record berth." + name + " " + problem);
    assertThat(store.read(name).orElseThrow().version()).isEqualTo(version);
    assertThat(new Leader().keep().victims()).contains("kept");
    assertThat(ageInTheNextLeader("w")).isBefore(Facts.START);

    store.delete(name, version);
    pass(ofMinutes(1));
    assertThat(leader.keep().health.problems()).isEmpty();
  }

  @Test
  void memoriesAreWrittenOnlyWhenTheyChangeAndAtMostEveryTenSeconds() throws Exception {
    Leader leader = new Leader().keep().keep();
    assertThat(store.writes()).isZero();

    for (int i = 0; i < 10; i++) {
      leader.see("w" + i + "-").keep();
      pass(ofSeconds(2));
    }
    assertThat(store.writes()).isEqualTo(2);

    for (int i = 0; i < 10; i++) {
      leader.keep();
      pass(ofMinutes(1));
    }
    assertThat(store.writes()).isEqualTo(3);
  }

  @Test
  void whatAFailedPlannerLastKnewIsStillWritten() throws Exception {
    Leader leader = new Leader().keep().see("first").keep().see("w").keep();
    assertThat(ageInTheNextLeader("w")).isEqualTo(Facts.START);
    leader.loop.submit(planner -> Integer.parseInt("a defect"));
    await().until(leader.loop::hasFailed);

    leader.memory.flush();

    assertThat(ageInTheNextLeader("w")).isBefore(Facts.START);
  }

  @Test
  void anEndByATimeLimitIsKeptTooButNoOtherWarning() throws Exception {
    Leader leader = new Leader();
    for (Reason reason : List.of(Reason.TIME_LIMIT_NEAR, Reason.TIME_LIMIT_REACHED)) {
      leader.evictions.note(
          new Decision(
              now,
              Evictions.RECLAIM.pod(),
              ofDays(1),
              "q",
              "guest/w",
              Outcome.WARNED,
              reason,
              "Time"));
    }
    leader.keep();

    Why why =
        new Leader().keep().read(planner -> planner.why("guest", Evictions.RECLAIM.pod().name()));

    assertThat(why.reason()).isEqualTo(Reason.TIME_LIMIT_REACHED);
    assertThat(why.decisions()).hasSize(1);
  }
}
