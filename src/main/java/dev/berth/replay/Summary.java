package dev.berth.replay;

import java.util.List;
import java.util.function.Function;

/** The columns of the first table, on the terminal and on the page. */
public record Summary(String heading, Function<Figures, String> cell) {
  public static final List<Summary> COLUMNS =
      List.of(
          new Summary("Configuration", Figures::name),
          new Summary("In use", it -> Words.percent(it.utilization())),
          new Summary("Mean wait", it -> Words.meanWait(it.waits())),
          new Summary("P95 wait", it -> Words.p95Wait(it.waits())),
          new Summary("Below guarantee", it -> Words.percent(it.belowGuarantee())),
          new Summary("Evictions", it -> Integer.toString(it.evictions())),
          new Summary("Work lost", it -> Words.percent(it.lostWork())),
          new Summary("Racks/job", it -> Words.racks(it.racksPerJob())),
          new Summary("Never ran", it -> Integer.toString(it.waits().neverFinished())));
}
