package dev.berth.core.whatif;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.core.PlannerRig;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Submitters;
import dev.berth.core.plan.Copying;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.queue.spec.InvalidQueue;
import dev.berth.core.queue.spec.InvalidQueues;
import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.whatif.Forecast.Shift;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class WhatIfTest {
  private final PlannerRig rig = new PlannerRig().nodes(node("a", "r", cpus(4)));

  /** The owner's pod has marked the guest's, which has not been evicted yet. */
  private PlannerCopy reclaimUnderWay() {
    rig.planner.putQueue(queue("owner", cpus(4), Resources.NONE));
    rig.add(pod("borrower", cpus(4)).in("guest").on("a"), pod("asker", cpus(4)).in("owner"));
    assertThat(rig.victims()).containsExactly("borrower");
    return Forecasts.finish(new Copying(rig.planner));
  }

  private static Proposal guarantee(String queue, int cpus) {
    return new Proposal(
        List.of(), List.of(queue(queue, cpus(cpus), Resources.NONE)), null, List.of());
  }

  @Test
  void whatWouldHappenAnywayIsNotPutDownToTheProposal() {
    Forecast forecast = WhatIf.forecast(reclaimUnderWay(), guarantee("other", 0), () -> 0);

    assertThat(forecast.victims()).isEmpty();
    assertThat(forecast.shifts()).isEmpty();
    assertThat(forecast.queues()).extracting(it -> it.with().name()).containsExactly("other");
  }

  @Test
  void aVictimThatIsSparedGainsAndItsAskerLoses() {
    Forecast forecast = WhatIf.forecast(reclaimUnderWay(), guarantee("owner", 0), () -> 0);

    assertThat(forecast.shifts())
        .containsExactly(
            new Shift("owner", "asker", "owner", -1, 0),
            new Shift("guest", "borrower", "default", 1, -1));
  }

  @Test
  void aNewTimeLimitSaysWhosePodsItEnds() {
    rig.add(pod("old", cpus(4)).in("lab").on("a"), pod("next", cpus(4)).in("lab"));
    QueueSpec lab = queue("lab", cpus(4), Resources.NONE);
    QueueLimits limits = QueueLimits.NONE.withMaxRuntime(Duration.ofMinutes(50));
    List<QueueSpec> limited = List.of(lab.with(lab.options().with(limits, null)));

    Forecast forecast =
        Forecasts.of(rig.planner, new Proposal(List.of(), limited, null, List.of()));

    assertThat(forecast.warnings())
        .extracting(it -> it.name() + " " + it.reason())
        .containsExactly("old TimeLimitReached");
    assertThat(forecast.shifts())
        .containsExactly(
            new Shift("lab", "old", "lab", -1, 0), new Shift("lab", "next", "lab", 1, 0));
  }

  @Test
  void mendingAnInvalidQueueStartsThePodsThatWaitForIt() {
    InvalidQueue lab =
        new InvalidQueue("lab", "a slip", true, null, List.of("lab"), Submitters.NOBODY, null);
    rig.planner.setInvalidQueues(new InvalidQueues(List.of(lab)));
    rig.add(pod("p", cpus(1)).in("lab").label(Keys.QUEUE, "lab"));

    assertThat(Forecasts.of(rig.planner, guarantee("lab", 1)).shifts())
        .extracting(Shift::running)
        .containsExactly(1);
  }

  @Test
  void itLooksLessFarWhenTimeRunsShortAndGivesUpWhenItIsOver() {
    PlannerCopy copy = reclaimUnderWay();

    assertThat(WhatIf.forecast(copy, guarantee("other", 0), () -> 0.5).horizon())
        .isLessThan(Duration.ofSeconds(1));
    assertThatThrownBy(() -> WhatIf.forecast(copy, guarantee("other", 0), () -> 1))
        .isInstanceOf(WhatIf.OutOfTime.class);
  }
}
