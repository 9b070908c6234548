package dev.berth.web.console;

import static dev.berth.simulator.cluster.Workload.GPU;

import dev.berth.simulator.Nodes;
import dev.berth.simulator.Queue;
import dev.berth.simulator.Simulation;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A simulated cluster of 5,000 nodes in two zones and 125 racks, which eight teams share. */
final class LargeCluster {
  private static final String ZONE = "topology.kubernetes.io/zone";
  private static final List<String> TEAMS =
      List.of("ads", "forecast", "language", "ranking", "robotics", "search", "speech", "vision");

  private LargeCluster() {}

  static Simulation start() {
    Simulation simulation =
        Simulation.seeded(1)
            .add(Nodes.named("east", 2600).gpus(8).inRacksOf(40).label(ZONE, "east"))
            .add(Nodes.named("west", 2400).gpus(8).inRacksOf(40).label(ZONE, "west"));
    for (int i = 0; i < TEAMS.size(); i++) {
      simulation.apply(Queue.named(TEAMS.get(i)).guarantee(GPU, 1600 + 800 * i).max(GPU, 12_000));
    }
    Random random = new Random(1);
    for (int first = 1, job = 0; first < 2300; job++) {
      int pods = 20 + random.nextInt(70);
      for (String zone : List.of("east", "west")) {
        String[] nodes =
            IntStream.range(first, first + pods)
                .mapToObj(n -> zone + "-" + n)
                .toArray(String[]::new);
        String team = TEAMS.get(random.nextInt(TEAMS.size()));
        int gpus = random.nextInt(4) == 0 ? 4 : 8;
        simulation.submit(
            Workload.job(team, zone + "-run-" + job, pods).gpus(gpus).startsOn(nodes));
      }
      first += pods + random.nextInt(12);
    }
    for (int i = 0; i < 120; i++) {
      simulation.submit(Workload.job(TEAMS.get(i % TEAMS.size()), "oversize-" + i, 1).gpus(16));
    }
    IntStream.rangeClosed(2561, 2580).forEach(n -> simulation.cordon("east-" + n));
    return simulation
        .submit(Workload.job("vision", "pretrain", 12).gpus(8).gang())
        .runFor(Duration.ofSeconds(10));
  }
}
