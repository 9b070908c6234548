package dev.berth.demo;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.model.NodeInfo;
import dev.berth.demo.Stage.Note;
import dev.berth.demo.Stage.Scene;
import dev.berth.demo.Stage.Task;
import dev.berth.simulator.Nodes;
import dev.berth.simulator.Queue;
import dev.berth.simulator.Simulation;
import dev.berth.simulator.cluster.Workload;
import dev.berth.web.wire.WhatIfAnswer.Seat;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The story on the simulator. */
public final class SimulatedStage implements Stage {
  private static final int PATIENCE_SECONDS = 120;

  private final Simulation simulation = Simulation.seeded(1);
  private final Map<Task, Workload> jobs = new HashMap<>();

  @Override
  public List<List<String>> addRacks(int racks, int nodesPerRack, int gpusPerNode) {
    simulation.add(
        Nodes.named("node", racks * nodesPerRack).gpus(gpusPerNode).inRacksOf(nodesPerRack));
    return List.copyOf(
        simulation.view().nodes().stream()
            .collect(
                Collectors.groupingBy(
                    node -> node.labels().getOrDefault(Nodes.RACK, ""),
                    TreeMap::new,
                    Collectors.mapping(NodeInfo::name, Collectors.toList())))
            .values());
  }

  @Override
  public void addTeam(String name, int guaranteedGpus) {
    simulation.apply(Queue.named(name).guarantee(Workload.GPU, guaranteedGpus));
  }

  @Override
  public void submit(Task task) {
    Workload job = Workload.job(task.team(), task.name(), task.pods()).gpus(task.gpusEach());
    jobs.put(task, task.gang() ? job.gang() : job);
    simulation.submit(jobOf(task));
  }

  @Override
  public void delete(Task task) {
    simulation.delete(jobOf(task));
  }

  @Override
  public Scene await(String what, Predicate<Scene> awaited) {
    for (int second = 0; second < PATIENCE_SECONDS; second++) {
      simulation.runFor(Duration.ofSeconds(1));
      Scene scene = new Scene(seats(), notes(Outcome.EVICTED), notes(Outcome.WAITING));
      if (awaited.test(scene)) {
        return scene;
      }
    }
    throw new IllegalStateException("the demo waited in vain for " + what);
  }

  /** Serves the cluster as the story has left it. */
  public LocalConsole serve() {
    return new LocalConsole(LocalConsole.sourceOf(simulation));
  }

  /** How to look at what {@link #serve} serves. */
  public String directions(LocalConsole console) {
    return """
        The console is at %1$s/

        It shows the story's end until you press Ctrl-C. In another terminal:

          bin/berth queues --server %1$s
          bin/berth why %2$s -n vision --server %1$s
        """
        .formatted(console.url(), notes(Outcome.EVICTED).get(0).pod());
  }

  private Workload jobOf(Task task) {
    return Objects.requireNonNull(jobs.get(task));
  }

  private List<Seat> seats() {
    return simulation.view().pods().stream()
        .filter(pod -> pod.status().deletionDeadline() == null)
        .map(
            pod ->
                new Seat(
                    Objects.toString(pod.labels().get(Workload.APP)),
                    pod.status().node(),
                    (int) pod.spec().requests().get(Workload.GPU)))
        .toList();
  }

  private List<Note> notes(Outcome outcome) {
    return simulation.view().decisions().stream()
        .filter(decision -> decision.outcome() == outcome)
        .map(SimulatedStage::noteOf)
        .toList();
  }

  private static Note noteOf(Decision decision) {
    return new Note(decision.pod().name(), decision.message());
  }
}
