package dev.berth.simulator;

import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.promises.PromiseChecker;
import java.time.Duration;

/** What the scripted tests share. */
final class Stories {
  static final Duration MOMENT = Duration.ofSeconds(10);

  private Stories() {}

  static Simulation cluster(Nodes nodes, Queue... queues) {
    Simulation simulation = PromiseChecker.simulation(1).add(nodes);
    for (Queue queue : queues) {
      simulation.apply(queue);
    }
    return simulation;
  }

  static Queue owedGpus(String name, int gpus) {
    return Queue.named(name).guarantee("nvidia.com/gpu", gpus);
  }

  static Queue owedCpu(String name, long millis) {
    return Queue.named(name).guarantee("cpu", millis);
  }

  static Policy inMode(Policy.Mode mode) {
    return policy(mode, EvictionTimes.DEFAULT);
  }

  static Policy withNotice(Duration notice) {
    EvictionTimes usual = EvictionTimes.DEFAULT;
    return withTimes(new EvictionTimes(usual.minRuntime(), notice, usual.maxGrace()));
  }

  static Policy withTimes(EvictionTimes times) {
    return policy(Policy.Mode.ENFORCE, times);
  }

  private static Policy policy(Policy.Mode mode, EvictionTimes times) {
    Policy usual = Policy.DEFAULT;
    return new Policy(
        usual.order(), usual.placement(), usual.gangTimeout(), mode, times, usual.topology());
  }
}
