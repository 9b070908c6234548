package dev.berth.core.moves;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.berth.core.Facts;
import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Step;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Terms;
import dev.berth.core.model.disruption.JobEviction;
import dev.berth.core.model.disruption.Replacement;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.remedy.Remedies;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.core.whatif.Forecast;
import dev.berth.core.whatif.Forecasts;
import dev.berth.core.whatif.Proposal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class MoverTest {
  private static final Duration HOUR = Duration.ofHours(1);

  private PlannerRig rig = withNodes(2);

  private static PlannerRig withNodes(int count) {
    PlannerRig rig = new PlannerRig();
    rig.planner.putQueue(queue("team", gpus(8L * count), Resources.NONE));
    return rig.nodes(
        IntStream.range(0, count)
            .mapToObj(i -> node("n" + i, "r" + i / 2, gpus(8)))
            .toArray(NodeInfo[]::new));
  }

  private static PodFacts fixed(String name, int size, String node) {
    return pod(name, gpus(size)).aged(7_200).ownedBy("Job", name).on(node);
  }

  private static PodFacts movable(String name, int size, String node) {
    return fixed(name, size, node).annotation(Keys.MOVABLE, "true");
  }

  private void run(PodFacts pod, Duration since) {
    PodInfo info = pod.info();
    rig.planner.putController(
        new ControllerInfo(info.ref().namespace(), "Job", info.ref().name(), info.createdAt(), 1));
    rig.planner.putPod(
        info.withStatus(PodStatus.running(info.status().node(), START.minus(since))));
  }

  private void run(PodFacts... pods) {
    Arrays.stream(pods).forEach(pod -> run(pod, HOUR));
  }

  private void ask(PodFacts... pods) {
    rig.add(pods).after(Duration.ofSeconds(1));
  }

  private Map<String, String> moves() {
    assertThat(rig.faults).isEmpty();
    return rig.planner.snapshot().moves().stream()
        .collect(Collectors.toMap(move -> move.pod().ref().name(), PlanSnapshot.Move::destination));
  }

  private static Arguments row(
      String story, UnaryOperator<PodFacts> victim, UnaryOperator<PodFacts> asker, boolean moves) {
    return arguments(story, victim, asker, moves);
  }

  static Stream<Arguments> whoIsMoved() {
    UnaryOperator<PodFacts> same = pod -> pod;
    UnaryOperator<PodFacts> movable = pod -> pod.annotation(Keys.MOVABLE, "true");
    return Stream.of(
        row("an entitled pod stays", same, same, false),
        row("unless it is movable", movable, same, true),
        row("even for a borrower", movable, pod -> pod.in("guest"), true),
        row(
            "a borrower moves no other borrower",
            pod -> pod.in("guest"),
            pod -> pod.in("guest"),
            false),
        row(
            "not evictable is not movable",
            pod -> movable.apply(pod).annotation(Keys.EVICTABLE, "false"),
            same,
            false),
        row("nor is a gang", pod -> movable.apply(pod).gang("g", 1), same, false),
        row(
            "nor a pod that only its node suits",
            pod -> movable.apply(pod).selecting("kubernetes.io/hostname", "n0"),
            same,
            false),
        row("nor one whose port is taken", pod -> movable.apply(pod).hostPort(80), same, false),
        row(
            "nor one whose controller is unknown",
            pod -> movable.apply(pod).ownedBy("Job", "gone"),
            same,
            false),
        row(
            "nor one that would repel the asker",
            pod -> movable.apply(pod).label("app", "a"),
            pod -> pod.awayFrom("a", "berth.dev/rack"),
            false),
        row("an asker that never evicts moves nobody", movable, PodFacts::neverEvicts, false));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource
  void whoIsMoved(
      String story, UnaryOperator<PodFacts> victim, UnaryOperator<PodFacts> asker, boolean moves) {
    run(victim.apply(fixed("small", 1, "n0")), fixed("other", 1, "n1").hostPort(80));

    ask(asker.apply(pod("whole", gpus(8))));

    assertThat(moves()).isEqualTo(moves ? Map.of("small", "n1") : Map.of());
    assertThat(rig.victims()).isEqualTo(moves().keySet());
  }

  @Test
  void aQueuesOwnBorrowersMoveForItsGuarantee() {
    rig.planner.putQueue(queue("team", gpus(8), Resources.NONE));
    run(fixed("first", 1, "n0"), fixed("second", 2, "n1"));

    ask(pod("whole", gpus(8)).aged(9_000));

    assertThat(moves()).isEqualTo(Map.of("first", "n1"));
  }

  @Test
  void aRightfulVictimComesBeforeAMove() {
    run(movable("small", 1, "n0"), fixed("borrower", 4, "n1").in("guest"));

    ask(pod("whole", gpus(8)));

    assertThat(rig.victims()).containsExactly("borrower");
    assertThat(moves()).isEmpty();
  }

  @Test
  void aPodIsMovedOnceItHasRunForMinRuntime() {
    run(movable("small", 1, "n0"), Duration.ofMinutes(1));
    run(fixed("other", 1, "n1"));

    ask(pod("whole", gpus(8)));
    assertThat(moves()).isEmpty();

    rig.after(Duration.ofMinutes(4));
    assertThat(moves()).containsOnlyKeys("small");
  }

  @Test
  void aMoveMakesNoRoomUnderAMaximum() {
    rig.planner.putQueue(queue("team", gpus(8), gpus(8)));
    run(movable("small", 1, "n0"), fixed("other", 1, "n1").unmanaged());

    ask(pod("whole", gpus(8)));

    assertThat(moves()).isEmpty();
  }

  static Stream<Arguments> noJobIsPutAtRisk() {
    return Stream.of(
        arguments(JobEviction.COUNT, null), arguments(JobEviction.UNTRACK, START.plus(HOUR)));
  }

  @ParameterizedTest
  @MethodSource
  void noJobIsPutAtRisk(JobEviction onEviction, Instant deadline) {
    run(movable("small", 1, "n0"), fixed("other", 1, "n1"));
    rig.planner.putController(
        new ControllerInfo(
            "team",
            "Job",
            "small",
            START.minus(HOUR),
            1,
            0,
            Terms.NONE,
            onEviction,
            deadline,
            Replacement.ALWAYS,
            0));

    ask(pod("whole", gpus(8)));

    assertThat(moves()).isEmpty();
  }

  @Test
  void aGangGetsOneDomainAndNobodyIsMovedIntoIt() {
    rig = withNodes(4);
    run(movable("a", 1, "n0"), movable("b", 1, "n1"), fixed("c", 6, "n2"), movable("d", 2, "n3"));

    ask(
        IntStream.range(0, 2)
            .mapToObj(i -> pod("g" + i, gpus(8)).gang("g", 2).annotation(Keys.WITHIN, "rack"))
            .toArray(PodFacts[]::new));

    assertThat(rig.nodesOf("g")).containsExactlyInAnyOrder("n0", "n1");
    assertThat(moves())
        .containsOnlyKeys("a", "b")
        .doesNotContainValue("n0")
        .doesNotContainValue("n1");
  }

  @Test
  void theNewRoomKeepsItsPortAndShowsAsHeld() {
    run(movable("small", 1, "n0").hostPort(80), fixed("other", 1, "n1"));
    ask(pod("whole", gpus(8)));

    ask(pod("rival", gpus(1)).aged(-1).hostPort(80).selecting("kubernetes.io/hostname", "n1"));

    assertThat(rig.refusalOf("rival").reason()).isEqualTo(Reason.POD_CONSTRAINTS);
    assertThat(rig.planner.snapshot().nodeUsage().get("n1").get(Facts.GPU)).isEqualTo(1);
  }

  @Test
  void whyAndWhatIfTellOfTheMove() {
    run(fixed("small", 1, "n0"), fixed("other", 2, "n1"));
    ask(pod("whole", gpus(8)));
    QueueSpec team =
        queue("team", gpus(16), Resources.NONE).with(QueueOptions.NONE.withMovable(true));

    Forecast forecast =
        Forecasts.of(rig.planner, new Proposal(List.of(), List.of(team), null, List.of()));
    rig.planner.putQueue(team);
    rig.after(Duration.ofSeconds(1));

    assertThat(forecast.victims()).singleElement().asString().contains("MOVE", "n1");
    assertThat(rig.planner.why("team", "small").toString())
        .contains("for pod whole", "move to free room");
  }

  static Stream<Arguments> whyTellsWhatKeepsAPodFromMoving() {
    return Stream.of(
        arguments(fixed("small", 1, "n0"), HOUR, "NotMovable"),
        arguments(
            movable("small", 1, "n0").annotation(Keys.EVICTABLE, "false"), HOUR, "NotEvictable"),
        arguments(movable("small", 1, "n0").gang("g", 1), HOUR, "Tied"),
        arguments(movable("small", 1, "n0").ownedBy("Job", "gone"), HOUR, "NotReplaced"),
        arguments(movable("small", 1, "n0"), Duration.ofMinutes(1), "MinRuntime"),
        arguments(movable("small", 1, "n0").aged(60), HOUR, "Resting"),
        arguments(
            movable("small", 1, "n0").selecting("kubernetes.io/hostname", "n0"), HOUR, "Movable"));
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource
  void whyTellsWhatKeepsAPodFromMoving(PodFacts small, Duration since, String cause) {
    rig = new PlannerRig();
    rig.planner.putQueue(queue("team", gpus(16), Resources.NONE));
    // Before the first pass, as after a restart.
    run(small, since);
    rig.nodes(node("n0", "r", gpus(8)), node("n1", "r", gpus(7)));

    ask(pod("whole", gpus(8)));

    assertThat(causesOfNoMove()).containsExactly(cause);
  }

  @Test
  void movesAreNotMentionedWhereTooLittleIsFreeInAll() {
    run(fixed("a", 4, "n0"), fixed("b", 5, "n1"));

    ask(pod("whole", gpus(8)));

    assertThat(rig.refusalOf("whole").reason()).isEqualTo(Reason.NO_ROOM);
    assertThat(causesOfNoMove()).isEmpty();
  }

  private Stream<String> causesOfNoMove() {
    return rig.planner
        .why("team", "whole")
        .tree()
        .walk()
        .filter(step -> step.name().equals("NoMoves"))
        .flatMap(step -> step.children().stream())
        .map(Step::name);
  }

  @Test
  void theRemedyIsToMakeTheQueueMovable() {
    run(fixed("small", 1, "n0"), fixed("other", 1, "n1"));
    PodFacts whole = pod("whole", gpus(8));
    ask(whole);

    assertThat(
            Remedies.of(rig.planner, whole.info().ref()).orElseThrow().options().get(0).commands())
        .containsExactly(
            "kubectl patch queue.berth.dev team --type merge -p '{\"spec\":{\"movable\":true}}'");
  }

  private record Running(String name, int size, int node, boolean movable, int minutes) {}

  @Test
  void itMovesTheFewestPodsAndThenLosesTheLeastWork() {
    int withMoves = 0;
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      int[] free = new int[3 + random.nextInt(3)];
      rig = withNodes(free.length);
      List<Running> all = fill(free, random);
      int size = Arrays.stream(free).max().orElseThrow() + 1 + random.nextInt(3);

      ask(pod("whole", gpus(size)));

      Set<String> moved = moves().keySet();
      assertThat(costOf(all.stream().filter(pod -> moved.contains(pod.name())).toList()))
          .as("seed %d", seed)
          .isEqualTo(cheapest(all, free, size));
      withMoves += moved.isEmpty() ? 0 : 1;
    }
    assertThat(withMoves).isGreaterThan(50);
  }

  private List<Running> fill(int[] free, Random random) {
    List<Running> all = new ArrayList<>();
    for (int node = 0; node < free.length; node++) {
      free[node] = 8;
      for (int target = random.nextInt(5); free[node] > target; ) {
        int size = Math.min(free[node] - target, 1 + random.nextInt(3));
        Running pod =
            new Running(
                "p" + all.size(), size, node, random.nextInt(4) > 0, 1_000 + random.nextInt(9_000));
        run(
            fixed(pod.name(), size, "n" + node).annotation(Keys.MOVABLE, "" + pod.movable()),
            Duration.ofMinutes(pod.minutes()));
        all.add(pod);
        free[node] -= size;
      }
    }
    return all;
  }

  private static long costOf(List<Running> pods) {
    return pods.stream().mapToLong(pod -> 1_000_000L + (long) pod.size() * pod.minutes()).sum();
  }

  /** Of every set of one node's pods; 0 if none will do. */
  private static long cheapest(List<Running> all, int[] free, int size) {
    List<Long> costs = new ArrayList<>();
    for (int node = 0; node < free.length; node++) {
      int source = node;
      List<Running> own =
          all.stream().filter(pod -> pod.node() == source && pod.movable()).toList();
      for (int bits = 1; bits < 1 << own.size(); bits++) {
        int chosen = bits;
        List<Running> set =
            IntStream.range(0, own.size())
                .filter(i -> (chosen >> i & 1) == 1)
                .mapToObj(own::get)
                .toList();
        if (free[node] + set.stream().mapToInt(Running::size).sum() >= size
            && fitElsewhere(set, free)) {
          costs.add(costOf(set));
        }
      }
    }
    return costs.stream().min(Comparator.naturalOrder()).orElse(0L);
  }

  private static boolean fitElsewhere(List<Running> pods, int[] free) {
    return pods.isEmpty()
        || IntStream.range(0, free.length)
            .filter(node -> node != pods.get(0).node() && free[node] >= pods.get(0).size())
            .anyMatch(
                node -> {
                  int[] left = free.clone();
                  left[node] -= pods.get(0).size();
                  return fitElsewhere(pods.subList(1, pods.size()), left);
                });
  }

  /** Every node has room for the movable pods, and one pod that keeps it from being cleared. */
  @Test
  void aBacklogThatMovesCannotHelpCostsOneSearch() {
    assertThat(stepsOfAReview(true, 400) - stepsOfAReview(false, 400))
        .isPositive()
        .isLessThan(100 * 30)
        .isEqualTo(stepsOfAReview(true, 20) - stepsOfAReview(false, 20));
  }

  private long stepsOfAReview(boolean anyMovable, int backlog) {
    rig = withNodes(100);
    IntStream.range(0, 20)
        .forEach(i -> rig.planner.putQueue(queue("q" + i, Resources.NONE, Resources.NONE)));
    for (int i = 0; i < 100; i++) {
      run(
          fixed("f" + i, 2, "n" + i),
          fixed("m" + i, 1, "n" + i).annotation(Keys.MOVABLE, "" + anyMovable));
    }
    rig.addEach(backlog, i -> pod("w" + i, gpus(8)).in("q" + i % 20)).after(Duration.ofSeconds(5));
    long before = rig.planner.work();
    rig.planner.askForReview();
    rig.after(Duration.ofSeconds(1));
    assertThat(moves()).isEmpty();
    return rig.planner.work() - before;
  }
}
