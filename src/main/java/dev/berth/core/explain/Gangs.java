package dev.berth.core.explain;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.model.Keys;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.Workload;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which members of a gang are there, and which hold it up. */
final class Gangs {
  private Gangs() {}

  /** {@code refusal} has the gang's step, with its counts. */
  static Finding incomplete(Workload workload, Refusal refusal) {
    Step gang = refusal.steps().get(0);
    long required = Figures.amountOf("required", gang.figures());
    long missing = Figures.amountOf("missing", gang.figures());
    List<Step> members = members(workload);
    String source =
        workload.pods().stream()
            .filter(pod -> pod.hasUnit() && pod.unit().isGang())
            .map(pod -> pod.membership().sizeSource())
            .findFirst()
            .orElse(Keys.MIN_PODS);
    String remedy =
        "Create "
            + Figures.counted(missing, "more pod")
            + " of workload "
            + workload.key().name()
            + (source.equals(Keys.MIN_PODS)
                ? " with "
                    + source
                    + ", or lower that from "
                    + required
                    + " to "
                    + (required - missing)
                    + "."
                : ", or lower " + source + " by " + missing + ".");
    List<Step> roles = refusal.steps().subList(1, refusal.steps().size());
    if (members.get(0).state() == Step.State.REJECTED) {
      remedy = "Correct pod " + members.get(0).name() + ": " + members.get(0).diagnostic() + ".";
    } else if (!roles.isEmpty()) {
      remedy =
          "Create the missing pods of workload %s: %s."
              .formatted(workload.key().name(), roles.get(0).diagnostic());
    } else if (workload.expectedPods() > 0 && workload.expectedPods() < required) {
      remedy += " Its controller runs only " + workload.expectedPods() + " at once.";
    }
    return new Finding(
        refusal.detail(),
        remedy,
        List.of(gang.withChildren(Stream.concat(roles.stream(), members.stream()).toList())));
  }

  /** The first few, with those that cannot start ahead of the rest. */
  private static List<Step> members(Workload workload) {
    Stream<Pod> blocked = workload.pods().stream().filter(pod -> obstacleOf(pod) != null);
    Stream<Pod> present =
        workload.pods().stream().filter(pod -> pod.hasUnit() && obstacleOf(pod) == null);
    return Stream.concat(blocked, present).limit(2 * Step.SAMPLE).map(Gangs::member).toList();
  }

  private static @Nullable String obstacleOf(Pod pod) {
    if (!pod.isWaiting() || pod.unit().isGang()) {
      return null;
    }
    Refusal problem = pod.unit().problem();
    if (problem != null) {
      return problem.message();
    }
    return pod.options().minPods() == null
        ? "it lacks " + Keys.MIN_PODS + ", so is no member"
        : null;
  }

  private static Step member(Pod pod) {
    String obstacle = obstacleOf(pod);
    Step.State state = pod.isBound() ? Step.State.PLACED : Step.State.WAITING;
    return Step.of(
            Step.Kind.POD,
            pod.ref().name(),
            obstacle == null ? state : Step.State.REJECTED,
            obstacle == null ? "" : obstacle)
        .in(pod.ref().namespace());
  }

  /** For a pod beyond min-pods. {@code ofGang} is why the gang itself waits. */
  static Finding first(Unit gang, Refusal ofGang) {
    List<Pod> waiting = gang.waitingPods();
    int size = gang.pods().size();
    Step step =
        Step.of(
                Step.Kind.GANG,
                gang.workload().key().name(),
                Step.State.WAITING,
                ofGang.reason().summary())
            .in(gang.workload().key().namespace())
            .withFigures(
                List.of(
                    Figure.count("required", size), Figure.count("running", size - waiting.size())))
            .withChildren(waiting.stream().limit(Step.SAMPLE).map(Gangs::member).toList());
    return new Finding(
        (size - waiting.size()) + " of its " + Figures.counted(size, "pod") + " run",
        waiting.isEmpty()
            ? "It starts once its gang is whole."
            : "It starts after its gang. Ask why pod " + waiting.get(0).ref().name() + " waits.",
        List.of(step));
  }
}
