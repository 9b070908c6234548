package dev.berth.core.plan;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.StarvationRule;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A random cluster of single cpu pods in flat queues, with its own count of what is where. */
final class CrowdedCluster {
  static final int NODE_CORES = 8;

  /** Its node is null while it waits. */
  record Entry(String name, String queue, int cores, int priority, PodFacts facts, String node) {}

  final PlannerRig rig = new PlannerRig();
  final Random random;
  final List<String> nodes = new ArrayList<>();
  final Map<String, Integer> guarantees = new HashMap<>();
  final Map<String, Entry> pods = new TreeMap<>();
  private final int queues;
  private int created;

  CrowdedCluster(long seed, int nodeCount) {
    random = new Random(seed * 7919);
    // Nodes that are held against starvation would be one more reason to wait.
    rig.planner.setPolicy(Policy.DEFAULT.with(new StarvationRule(Duration.ofSeconds(30), 0)));
    for (int i = 0; i < nodeCount; i++) {
      nodes.add("n" + i);
      rig.planner.putNode(node("n" + i, "rack" + i % 7, cpus(NODE_CORES)));
    }
    queues = 1 + random.nextInt(3);
    for (int i = 0; i < queues; i++) {
      guarantee("q" + i);
    }
    rig.plan();
  }

  String anyQueue() {
    return "q" + random.nextInt(queues);
  }

  void guarantee(String name) {
    guarantees.put(name, 1 + random.nextInt(nodes.size() * NODE_CORES / queues));
    rig.planner.putQueue(queue(name, cpus(guarantees.get(name)), Resources.NONE));
  }

  Entry submit(UnaryOperator<PodFacts> change) {
    String name = "p" + created++;
    String queue = anyQueue();
    int cores = 1 + random.nextInt(5);
    int priority = random.nextInt(3) / 2;
    PodFacts facts =
        change.apply(pod(name, cpus(cores)).in(queue).priority(priority).aged(random.nextInt(500)));
    pods.put(name, new Entry(name, queue, cores, priority, facts, null));
    rig.planner.putPod(facts.info());
    return pods.get(name);
  }

  void bind(Entry pod, String node) {
    pods.put(
        pod.name(),
        new Entry(pod.name(), pod.queue(), pod.cores(), pod.priority(), pod.facts(), node));
    rig.planner.putPod(pod.facts().on(node).info());
  }

  void delete(String name) {
    rig.planner.removePod(pods.remove(name).facts().info().ref());
  }

  /** Deletes victims for good and binds cleared pods, until there are neither. */
  void settle() {
    for (int round = 0; ; round++) {
      assertThat(round).as("rounds to settle").isLessThan(50);
      PlanSnapshot plan = rig.after(Duration.ofSeconds(2)).planner.snapshot();
      if (plan.holds().isEmpty() && rig.victims().isEmpty()) {
        return;
      }
      plan.victims().forEach(this::delete);
      plan.holds()
          .forEach(
              (name, hold) -> {
                if (hold.ready()) {
                  bind(pods.get(name), hold.node());
                }
              });
    }
  }

  List<Entry> where(Predicate<Entry> test) {
    return pods.values().stream().filter(test).toList();
  }

  int coresWhere(Predicate<Entry> test) {
    return where(test).stream().mapToInt(Entry::cores).sum();
  }

  int freeOn(String node) {
    return NODE_CORES - coresWhere(pod -> node.equals(pod.node()));
  }

  int usageOf(String queue) {
    return coresWhere(pod -> pod.node() != null && pod.queue().equals(queue));
  }

  Unit unitOf(Entry pod) {
    return rig.planner.parts().state.pod(pod.name()).unit();
  }

  @Override
  public String toString() {
    PlanSnapshot plan = rig.planner.snapshot();
    return pods.values().stream()
        .map(
            pod ->
                "%s: rank %d, %s, priority %d, %d cores, %s"
                    .formatted(
                        pod.name(),
                        unitOf(pod).rank(),
                        pod.queue(),
                        pod.priority(),
                        pod.cores(),
                        pod.node()))
        .collect(
            Collectors.joining(
                "\n",
                "guarantees " + guarantees + "\n",
                "\n" + plan.holds() + "\n" + plan.waits()));
  }

  void rank() {
    rig.planner.parts().ranking.refresh(() -> {});
  }
}
