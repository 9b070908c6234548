package dev.berth.simulator;

import dev.berth.core.action.Action;
import dev.berth.core.decision.Decision;
import dev.berth.core.model.PodInfo;
import dev.berth.core.verbs.NodeVictims;
import dev.berth.simulator.cluster.World;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes down all that the planner does and says in one simulation. */
final class Transcript implements Referee {
  private final List<String> lines = new ArrayList<>();
  private final World world;

  private Transcript(World world) {
    this.world = world;
  }

  /** Of a random cluster with every extra. */
  static List<String> ofSeed(long seed) {
    Simulation simulation = Simulation.seeded(seed, (world, api, binding) -> new Transcript(world));
    View view = RandomCluster.playOn(simulation, seed, RandomCluster.Extra.usual());
    return ((Transcript) view.referee()).lines;
  }

  @Override
  public void took(List<Action> actions) {
    actions.forEach(this::write);
  }

  @Override
  public void planned(List<Action> actions) {
    took(actions);
  }

  @Override
  public void filtered(PodInfo pod, List<String> passed, List<Action> actions) {
    write("filter " + pod.ref() + " " + passed);
    took(actions);
  }

  @Override
  public void preempted(PodInfo pod, List<NodeVictims> reply, List<Action> actions) {
    write("preempt " + pod.ref() + " " + reply);
    took(actions);
  }

  @Override
  public void decided(Decision decision) {
    write(
        Stream.of(
                decision.pod(),
                decision.outcome(),
                decision.reason(),
                decision.message(),
                decision.summary(),
                decision.remedy())
            .map(Object::toString)
            .collect(Collectors.joining(" | ")));
  }

  private void write(Object event) {
    lines.add(world.now() + " " + event);
  }
}
