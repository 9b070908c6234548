package dev.berth.cli;

import static java.util.Objects.requireNonNull;

import dev.berth.bench.Result;
import dev.berth.bench.Scenario;
import dev.berth.bench.Spread;
import dev.berth.cli.text.Table;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;

/** One scenario of {@code berth bench} as text. Ratios are to the first result. */
final class BenchTables {
  private BenchTables() {}

  static void print(List<Result> results, PrintWriter out) {
    Result first = results.get(0);
    out.printf(
        "%n%s. Medians of %s of %d pods.%n%n",
        Scenario.valueOf(first.scenario().toUpperCase(Locale.ROOT)).title(),
        first.repeats() == 1 ? "1 burst" : first.repeats() + " bursts",
        first.podsOffered());
    new Table<Result>()
        .column("SET-UP", Result::contender)
        .column("PODS/S", it -> figure(it.podsPerSecond(), 0))
        .column(
            "SPREAD",
            it ->
                number(it.podsPerSecond().least(), 0) + "-" + number(it.podsPerSecond().most(), 0))
        .column(
            "RATIO", it -> number(it.podsPerSecond().median() / first.podsPerSecond().median(), 2))
        .column("ALONE", it -> figure(it.aloneLatencyMillis(), 0) + "ms")
        .column("P50", it -> figure(it.medianLatencyMillis(), 0) + "ms")
        .column("P99", it -> figure(it.p99LatencyMillis(), 0) + "ms")
        .column("RACKS/JOB", it -> figure(it.racksPerJob(), 2))
        .column("FEWEST", it -> number(it.fewestRacksPerJob(), 2))
        .print(results, out);
    out.println();
    Table<Result> costs = new Table<Result>().column("FOR A POD", Result::contender);
    first
        .cpuMillisPerPod()
        .keySet()
        .forEach(
            process ->
                costs.column(
                    process.toUpperCase(Locale.ROOT),
                    it -> figure(requireNonNull(it.cpuMillisPerPod().get(process)), 1) + "ms"));
    costs
        .column("WRITES", it -> figure(it.writesPerPod(), 2))
        .column("BY-BERTH", it -> figure(it.berthWritesPerPod(), 2))
        .print(results, out);
    out.println();
  }

  private static String figure(Spread spread, int decimals) {
    return number(spread.median(), decimals);
  }

  private static String number(double value, int decimals) {
    return BigDecimal.valueOf(value).setScale(decimals, RoundingMode.HALF_UP).toPlainString();
  }
}
