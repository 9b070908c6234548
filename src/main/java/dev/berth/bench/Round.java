package dev.berth.bench;

import java.util.Map;

/**
 * The figures of one burst of jobs. Those for a pod count the pods that were bound, and are 0 if
 * none was.
 *
 * @param aloneMillis the median from creation to binding, of pods sent one at a time beforehand
 */
record Round(
    int pods,
    double seconds,
    double aloneMillis,
    double medianMillis,
    double p99Millis,
    Map<String, Double> cpuMillis,
    double writes,
    double berthWrites,
    double racks) {
  double podsPerSecond() {
    return pods / seconds;
  }
}
