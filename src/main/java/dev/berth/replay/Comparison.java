package dev.berth.replay;

import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.QueueSpec;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleConsumer;

/**
 * One trace under several configurations.
 *
 * @param resource what utilization, sizes, guarantees and work are counted in
 * @param notes what was constructed or assumed
 */
public record Comparison(
    String trace,
    int jobs,
    long spanSeconds,
    int nodes,
    String resource,
    String capacity,
    List<String> notes,
    List<Figures> results) {

  private record Entry(Configuration configuration, Guarantees guarantees) {}

  /**
   * The two baselines are measured against the guarantees of the first configuration.
   *
   * @param progress is told the share that is done, from any thread
   */
  public static Comparison of(
      Trace trace,
      Fleet fleet,
      List<Configuration> configurations,
      boolean baselines,
      Clockwork clockwork,
      DoubleConsumer progress) {
    fleet.checkOffers(trace);
    String resource = trace.resource();
    long capacity = fleet.capacity(resource);
    long spanSeconds = trace.spanSeconds();
    List<Entry> entries = new ArrayList<>();
    configurations.forEach(it -> entries.add(new Entry(it, Guarantees.of(it, trace, fleet))));
    List<String> notes = notesOn(trace, fleet, entries, clockwork);
    if (baselines) {
      Guarantees first = entries.get(0).guarantees();
      entries.add(new Entry(Configuration.fixedQuotas(first, resource), first));
      entries.add(new Entry(Configuration.firstComeFirstServed(), first));
    }
    AtomicLong finished = new AtomicLong();
    Runnable onFinished =
        () ->
            progress.accept(
                (double) finished.incrementAndGet() / entries.size() / trace.jobs.size());
    List<Figures> results =
        entries.parallelStream()
            .map(
                entry -> {
                  Tally tally = new Tally(entry.guarantees(), resource, spanSeconds);
                  List<Run> runs =
                      new Replay(trace, fleet, entry.configuration(), clockwork, tally, onFinished)
                          .run();
                  return Figures.of(
                      entry.configuration().name(),
                      runs,
                      entry.guarantees(),
                      tally,
                      resource,
                      capacity);
                })
            .toList();
    progress.accept(1);
    if (results.stream().anyMatch(it -> it.waits().neverFinished() > 0)) {
      notes.add(
          "Jobs that never ran are too big for the nodes or for their queue's limits. The waits leave them out.");
    }
    return new Comparison(
        trace.name,
        trace.jobs.size(),
        spanSeconds,
        fleet.nodes().size(),
        resource,
        Resources.format(resource, capacity),
        notes,
        results);
  }

  private static List<String> notesOn(
      Trace trace, Fleet fleet, List<Entry> entries, Clockwork clockwork) {
    Set<String> notes = new LinkedHashSet<>(trace.notes);
    notes.add(fleet.note());
    for (Entry entry : entries) {
      notes.addAll(entry.configuration().notes());
      List<String> unclaimed = entry.guarantees().namespacesOf(QueueSpec.DEFAULT);
      if (!unclaimed.isEmpty()
          && entry.configuration().queues().stream()
              .noneMatch(queue -> queue.name().equals(QueueSpec.DEFAULT))) {
        notes.add(
            "In %s, no Queue claims %s, so nothing is guaranteed there."
                .formatted(entry.configuration().name(), String.join(", ", unclaimed)));
      }
    }
    notes.add(
        "The clock moves in steps of %s. An evicted job starts again from %s."
            .formatted(
                Words.time((double) clockwork.stepSeconds()),
                clockwork.checkpointSeconds() == 0
                    ? "its beginning"
                    : "its last checkpoint, made every "
                        + Words.time((double) clockwork.checkpointSeconds())));
    return new ArrayList<>(notes);
  }

  /** One sentence on the trace and the cluster. */
  public String headline() {
    return "%s: %s over %s, on %s with %s=%s."
        .formatted(
            trace,
            Words.count(jobs, "job"),
            Words.time((double) spanSeconds),
            Words.count(nodes, "node"),
            resource,
            capacity);
  }
}
