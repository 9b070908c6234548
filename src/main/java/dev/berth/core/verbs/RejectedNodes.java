package dev.berth.core.verbs;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.berth.core.book.Book;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.memory.Memory;
import dev.berth.core.memory.Remembering;
import dev.berth.core.model.workload.BackOff;
import dev.berth.core.pacing.Timers;
import dev.berth.core.rules.StartRule;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a pod may go once kube-scheduler has turned its node down. While its workload backs off,
 * only to the nodes on offer. Then to any that has not been turned down, since it would otherwise
 * evict on the same node for ever. If none of those will do, to any at all.
 */
public final class RejectedNodes implements StartRule, Remembering {
  /** Any time will do that puts a pass between the limit and the look at what came of it. */
  private static final Duration FIRST_LOOK = Duration.ofMillis(1);

  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(5);
  private static final Duration LONGEST_LIMIT = Duration.ofMinutes(5);

  private final ClusterState state;
  private final Timers timers;
  private final Book book;
  private final Map<Pod, Set<String>> turnedDown = new LinkedHashMap<>();

  public RejectedNodes(ClusterState state, Timers timers, Book book) {
    this.state = state;
    this.timers = timers;
    this.book = book;
  }

  @Override
  public @Nullable Refusal refusalOf(Unit unit) {
    if (unit.anyPod(pod -> pod.node() == null && Set.of().equals(pod.onlyNodes()))) {
      return new Refusal(
          Reason.TURNED_DOWN, "it offered no other; see the pod's FailedScheduling Event");
    }
    BackOff backOff = unit.workload().startBackOff();
    return unit.isGang() && backOff != null && backOff.isOn(timers.now())
        ? new Refusal(
            Reason.TURNED_DOWN,
            "its gang was rolled back for that, and pauses before it tries again")
        : null;
  }

  void begin(Pod pod, String node, Set<String> offered) {
    Set<String> nodes = new HashSet<>(turnedDown.getOrDefault(pod, Set.of()));
    nodes.add(node);
    turnedDown.put(pod, nodes);
    pod.limitTo(offered);
    Duration backOff = book.backOff(pod.workload());
    after(Collections.min(List.of(backOff, LONGEST_LIMIT)), pod, () -> tryOthers(pod, nodes));
  }

  void forget(Pod pod) {
    turnedDown.remove(pod);
    pod.limitTo(null);
  }

  @Override
  public Stream<Memory.TurnedDown> memories() {
    return turnedDown.entrySet().stream()
        .map(
            it ->
                new Memory.TurnedDown(it.getKey().ref(), it.getValue().stream().sorted().toList()));
  }

  /** What was on offer is not kept, as it may be thousands of nodes. */
  @Override
  public void recall(Memory memory) {
    if (memory instanceof Memory.TurnedDown old) {
      Pod pod = state.pod(old.pod().uid());
      Set<String> nodes = Set.copyOf(old.nodes());
      if (pod != null
          && pod.isWaiting()
          && pod.hold() == null
          && turnedDown.putIfAbsent(pod, nodes) == null) {
        limit(pod, allBut(nodes));
        Duration backOff = Duration.between(timers.now(), pod.workload().evictionBackOff().until());
        after(Collections.min(List.of(backOff, LONGEST_LIMIT)), pod, () -> tryOthers(pod, nodes));
      }
    }
  }

  private Set<String> allBut(Set<String> nodes) {
    return state.topology().nodes().stream()
        .map(Node::name)
        .filter(name -> !nodes.contains(name))
        .collect(toUnmodifiableSet());
  }

  private void tryOthers(Pod pod, Set<String> nodes) {
    limit(pod, allBut(nodes));
    after(FIRST_LOOK, pod, () -> endUnlessHeld(pod));
  }

  private void endUnlessHeld(Pod pod) {
    if (pod.hold() != null) {
      after(BETWEEN_LOOKS, pod, () -> endUnlessHeld(pod));
    } else {
      forget(pod);
      limit(pod, null);
    }
  }

  private void limit(Pod pod, @Nullable Set<String> nodes) {
    pod.limitTo(nodes);
    if (pod.isWaiting() && pod.hold() == null) {
      state.changes().touch(pod.unit());
    }
  }

  /** The step is dropped if the pod has been forgotten, or has another node turned down. */
  private void after(Duration delay, Pod pod, Runnable step) {
    Set<String> nodes = turnedDown.get(pod);
    timers.after(
        delay,
        () -> {
          if (nodes != null && nodes.equals(turnedDown.get(pod))) {
            step.run();
          }
        });
  }
}
