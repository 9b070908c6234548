package dev.berth.bench;

import java.util.Set;

/**
 * The size of a run.
 *
 * @param bare whether jobs are bare pods, with no controller, kubelet or webhook
 */
public record Settings(
    int nodes, int jobs, int repeats, int backlog, Set<Scenario> scenarios, boolean bare) {
  public static final int RACK_SIZE = 40;
  public static final int JOB_SIZE = 16;
  static final int NODE_CORES = 64;

  /** Two fit on an empty node, and about a job's worth in a rack that is 70% full. */
  static final int POD_CORES = 24;

  private static final int MOST_NODES = 10_000;
  private static final int MOST_REPEATS = 100;
  private static final int MOST_BACKLOG = 100_000;

  public Settings {
    check("--nodes", nodes, RACK_SIZE, MOST_NODES);
    check("--jobs", jobs, 1, nodes * (NODE_CORES / POD_CORES) * 4 / 5 / JOB_SIZE);
    check("--repeats", repeats, 1, MOST_REPEATS);
    check("--backlog", backlog, 1, MOST_BACKLOG);
    if (bare && scenarios.stream().anyMatch(Scenario::needsJobs)) {
      throw new IllegalArgumentException(
          "--bare goes only with the scenarios empty, interleaved and fragmented");
    }
  }

  int racks() {
    return (nodes + RACK_SIZE - 1) / RACK_SIZE;
  }

  private static void check(String name, int value, int least, int most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          "%s must be from %d to %d here, not %d".formatted(name, least, most, value));
    }
  }
}
