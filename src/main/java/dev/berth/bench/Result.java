package dev.berth.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What one contender did in one scenario.
 *
 * @param podsBound in the repeat that bound fewest
 * @param writesPerPod all that the API server took, apart from the benchmark's own
 * @param fewestRacksPerJob a lower bound
 */
public record Result(
    String scenario,
    String contender,
    int repeats,
    int podsOffered,
    int podsBound,
    Spread podsPerSecond,
    Spread aloneLatencyMillis,
    Spread medianLatencyMillis,
    Spread p99LatencyMillis,
    Map<String, Spread> cpuMillisPerPod,
    Spread writesPerPod,
    Spread berthWritesPerPod,
    Spread racksPerJob,
    double fewestRacksPerJob) {

  static Result of(Scenario scenario, String contender, double fewestRacks, List<Round> rounds) {
    Map<String, Spread> cpu = new LinkedHashMap<>();
    rounds
        .get(0)
        .cpuMillis()
        .keySet()
        .forEach(
            process ->
                cpu.put(
                    process,
                    Spread.of(rounds, round -> round.cpuMillis().getOrDefault(process, 0.0))));
    return new Result(
        scenario.name().toLowerCase(Locale.ROOT),
        contender,
        rounds.size(),
        (int) Spread.of(rounds, Round::pods).most(),
        (int) Spread.of(rounds, Round::pods).least(),
        Spread.of(rounds, Round::podsPerSecond),
        Spread.of(rounds, Round::aloneMillis),
        Spread.of(rounds, Round::medianMillis),
        Spread.of(rounds, Round::p99Millis),
        cpu,
        Spread.of(rounds, Round::writes),
        Spread.of(rounds, Round::berthWrites),
        Spread.of(rounds, Round::racks),
        fewestRacks);
  }
}
