package dev.berth.core.fault;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.Facts.PodFacts;
import dev.berth.core.FakeOutbox;
import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.Planner;
import dev.berth.core.verbs.FilterResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class QuarantineTest {
  private static final Subject BUDGET = new Subject("PodDisruptionBudget", "team", "web");

  private static final class Defect extends Error {
    private static final long serialVersionUID = 1;
  }

  private final Map<String, PodInfo> pods = new LinkedHashMap<>();
  private final List<Action> actions = new ArrayList<>();
  private final List<Action.Request> preparations = new ArrayList<>();
  private Instant now = Facts.START;
  private final Quarantine quarantine = new Quarantine(() -> now);
  private Planner planner;
  private Predicate<String> failsToNominate = name -> name.startsWith("poison");
  private boolean budgetFails;
  private int faults;

  @Test
  void aSingleFaultSetsNothingAside() {
    failsToNominate = name -> faults == 0;
    start();

    add(pod("a", cpus(1)), pod("b", cpus(1)), pod("c", cpus(1)));

    assertThat(faults).isOne();
    assertThat(planner.snapshot().holds()).containsOnlyKeys("a", "b", "c");
  }

  @Test
  void ofThePodsThatChangedOnlyTheCulpritStaysAside() {
    start();

    add(pod("a", cpus(1)), pod("poison", cpus(1)), pod("b", cpus(1)));

    assertThat(planner.snapshot().holds()).containsOnlyKeys("a", "b");
    assertThat(planner.why("team", "poison").reason()).isEqualTo(Reason.FAULT);
    FilterResult result =
        quarantine.ask(planner, pods.get("poison"), (to, pod) -> to.filter(pod, List.of("n")));
    assertThat(result.passed()).isEmpty();
    assertThat(result.reason()).isEqualTo(Reason.FAULT);
    assertThat(faults).isEqualTo(3);
  }

  @Test
  void aCulpritThatIsThereFromTheStartIsFoundAmongMany() {
    for (int i = 0; i < 100; i++) {
      String name = i == 60 ? "poison" : "p" + i;
      pods.put(name, pod(name, Resources.NONE).info());
    }

    start();

    assertThat(quarantine.setAside()).containsExactly(new Subject("Pod", "team", "poison"));
    assertThat(planner.snapshot().holds()).hasSize(99);
  }

  @Test
  void theReplicasOfOneOwnerGoAsideTogether() {
    start();
    add(pod("poison-1", cpus(1)).ownedBy("Job", "j"), pod("poison-2", cpus(1)).ownedBy("Job", "j"));

    add(pod("poison-3", cpus(1)).ownedBy("Job", "j"));

    assertThat(faults).isEqualTo(2);
    assertThat(planner.snapshot().waits()).hasSize(3);
  }

  @Test
  void eachTermIsLongerAndAPodThatNoLongerFailsStarts() {
    start();
    add(pod("poison", cpus(1)));
    assertThat(faults).isEqualTo(2);

    after(ofSeconds(59));
    assertThat(faults).isEqualTo(2);
    after(ofSeconds(1));
    assertThat(faults).isEqualTo(3);
    failsToNominate = name -> false;
    after(ofSeconds(119));
    assertThat(planner.snapshot().holds()).isEmpty();
    after(ofSeconds(1));

    assertThat(planner.snapshot().holds()).containsOnlyKeys("poison");
  }

  @Test
  void strikesFarApartDoNotAddUp() {
    start();
    add(pod("a", cpus(1)));

    failInVerbFor("a");
    after(Quarantine.MEMORY.plusSeconds(1));
    failInVerbFor("a");

    assertThat(quarantine.setAside()).isEmpty();
  }

  @Test
  void aBoundPodThatIsSetAsideKeepsItsRoomAndItsGang() {
    start();
    add(pod("m1", cpus(2)).gang("g", 2).on("n"), pod("m2", cpus(2)).gang("g", 2).on("n"));
    failInVerbFor("m1");
    failInVerbFor("m1");

    add(pod("owner", cpus(2)).in("owner"));
    after(ofSeconds(30));

    assertThat(planner.snapshot().nodeUsage().get("n").cpuMillis()).isEqualTo(4_000);
    assertThat(actions).noneMatch(Action.Evict.class::isInstance);
    after(ofSeconds(31));
    after(ofSeconds(2));
    assertThat(actions).filteredOn(Action.Evict.class::isInstance).hasSize(2);
  }

  @Test
  void noEvictionBeginsWhileAnotherObjectIsSetAside() {
    budgetFails = true;
    start();
    add(pod("borrower", cpus(4)).on("n"), pod("owner", cpus(2)).in("owner"));
    after(ofSeconds(30));

    assertThat(quarantine.setAside()).containsExactly(BUDGET);
    assertThat(actions).noneMatch(Action.Evict.class::isInstance);

    budgetFails = false;
    after(ofMinutes(1));
    after(ofSeconds(2));
    assertThat(actions).anyMatch(Action.Evict.class::isInstance);
  }

  @Test
  void faultsWithNoCulpritAreHopelessUntilAPassIsGood() {
    for (int i = 0; i < 5; i++) {
      assertThat(quarantine.isHopeless()).isFalse();
      quarantine.failed();
    }
    assertThat(quarantine.isHopeless()).isTrue();

    start();

    assertThat(quarantine.isHopeless()).isFalse();
  }

  private void failInVerbFor(String name) {
    run(() -> quarantine.ask(planner, pods.get(name), (to, pod) -> fail()));
  }

  private static boolean fail() {
    throw new Defect();
  }

  private void add(PodFacts... added) {
    List<PodInfo> infos = List.of(added).stream().map(PodFacts::info).toList();
    infos.forEach(pod -> pods.put(pod.ref().name(), pod));
    run(() -> infos.forEach(pod -> quarantine.putPod(planner, pod)));
  }

  private void after(Duration time) {
    now = now.plus(time);
    run(() -> pods.values().forEach(pod -> quarantine.putPod(planner, pod)));
  }

  private void start() {
    preparations.clear();
    planner = new Planner(() -> now, new FakeOutbox(this::act));
    run(
        () -> {
          planner.putNode(node("n", "r", cpus(4)));
          planner.putQueue(queue("owner", cpus(2), Resources.NONE));
          quarantine.change(
              planner,
              BUDGET,
              to -> {
                if (budgetFails) {
                  fail();
                }
              });
          pods.values().forEach(pod -> quarantine.putPod(planner, pod));
        });
  }

  private void run(Runnable input) {
    try {
      input.run();
      int passes = 0;
      do {
        quarantine.plan(planner, () -> {});
        preparations.forEach(request -> planner.answered(request, EvictionAnswer.ACCEPTED, ""));
        preparations.clear();
        assertThat(++passes).isLessThan(200);
      } while (quarantine.nextPlanAt(planner).filter(at -> !at.isAfter(now)).isPresent());
    } catch (Defect defect) {
      assertThat(++faults).isLessThan(10);
      quarantine.failed();
      assertThat(quarantine.isHopeless()).isFalse();
      start();
    }
  }

  private void act(Action action) {
    if (action instanceof Action.Nominate nomination
        && planner.snapshot().holds().containsKey(nomination.pod().uid())
        && failsToNominate.test(nomination.pod().name())) {
      fail();
    }
    if (action instanceof Action.Mark mark) {
      pods.compute(
          mark.pod().name(), (name, pod) -> pod.withStatus(pod.status().marked(mark.mark())));
    }
    if (action instanceof Action.Request request && !(request instanceof Action.Evict)) {
      preparations.add(request);
    }
    actions.add(action);
  }
}
