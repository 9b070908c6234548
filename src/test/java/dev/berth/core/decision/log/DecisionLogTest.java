package dev.berth.core.decision.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Grounds;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Step;
import dev.berth.core.decision.WrittenGrounds;
import dev.berth.core.model.PodRef;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DecisionLogTest {
  private final DecisionLog log = new DecisionLog();

  private Decision add(String pod, Outcome outcome, Grounds grounds) {
    return log.add(
        new Decision(
            0,
            Instant.EPOCH,
            new PodRef("lab", pod, pod),
            Duration.ZERO,
            "queue-" + pod,
            "lab/job-" + pod,
            outcome,
            outcome.reasons().get(0),
            "",
            "node-" + pod,
            null,
            grounds));
  }

  private Decision add(String pod, Outcome outcome) {
    return add(pod, outcome, Grounds.of(""));
  }

  @Test
  void decisionsAreReadNewestFirstByPodWorkloadQueueOrNode() {
    add("a", Outcome.WAITING);
    add("b", Outcome.WAITING);
    add("a", Outcome.PLACED);
    add("a", Outcome.EVICTED);

    assertThat(
            List.of(
                DecisionQuery.ofPod("lab", "a"),
                new DecisionQuery("lab", null, "job-a", null, null, null),
                new DecisionQuery(null, null, null, "queue-a", null, null),
                new DecisionQuery(null, null, null, null, "node-a", null)))
        .allSatisfy(
            query ->
                assertThat(log.find(query, 10))
                    .extracting(Decision::id)
                    .containsExactly(4L, 3L, 1L));
    assertThat(log.find(DecisionQuery.ofPod("elsewhere", "a"), 10)).isEmpty();
    assertThat(log.get(3).orElseThrow().outcome()).isEqualTo(Outcome.PLACED);
    assertThat(log.get(5)).isEmpty();
  }

  @Test
  void pagesFollowOneAnotherAcrossOutcomes() {
    Stream.of(Outcome.values()).forEach(outcome -> add("a", outcome));

    DecisionLog.Page first = log.find(DecisionQuery.ALL, 1, Long.MAX_VALUE, 3);
    DecisionLog.Page second = log.find(DecisionQuery.ALL, 1, 5, 3);

    assertThat(first.items()).extracting(Decision::id).containsExactly(7L, 6L, 5L);
    assertThat(second.items()).extracting(Decision::id).containsExactly(4L, 3L, 2L);
    assertThat(List.of(first.more(), second.more())).containsExactly(true, false);
    assertThat(second.total()).isEqualTo(6);
  }

  @Test
  void aMillionWaitsAndPlacementsPushOutNoEviction() {
    Decision eviction = add("victim", Outcome.EVICTED);
    Grounds shared = Grounds.of("");
    for (int i = 0; i < 1_000_000; i++) {
      add("p", i % 2 == 0 ? Outcome.WAITING : Outcome.PLACED, shared);
    }

    assertThat(log.get(eviction.id())).contains(eviction);
    assertThat(log.size()).isEqualTo(20_001);
    assertThat(log.count(Outcome.WAITING)).isEqualTo(500_000);
  }

  @Test
  void oneNamespacesEvictionsPushOutNoneOfAnothers() {
    PodRef elsewhere = new PodRef("quiet", "victim", "uid");
    Decision eviction =
        log.add(
            new Decision(
                Instant.EPOCH,
                elsewhere,
                Duration.ZERO,
                "q",
                "quiet/job",
                Outcome.EVICTED,
                Reason.RECLAIM,
                ""));

    for (int i = 0; i < 11_000; i++) {
      add("p", Outcome.EVICTED);
    }

    assertThat(log.get(eviction.id())).contains(eviction);
    assertThat(log.size()).isEqualTo(10_000);
  }

  @Test
  void largeRecordsAreKeptInSmallerNumbers() {
    Step step = Step.of(Step.Kind.PROBLEM, "name", Step.State.REJECTED, "x".repeat(100_000));
    for (int i = 0; i < 7_000; i++) {
      add(
          "p",
          List.of(Outcome.WAITING, Outcome.PLACED, Outcome.EVICTED).get(i % 3),
          new WrittenGrounds("", "", List.of(), List.of(), Collections.nCopies(20, step)));
    }

    assertThat(step.diagnostic()).hasSize(1024).endsWith("...");
    assertThat(log.bytes()).isBetween(DecisionLog.MOST_BYTES * 9 / 10, DecisionLog.MOST_BYTES);
    assertThat(log.size()).isLessThan(2_000);
  }
}
