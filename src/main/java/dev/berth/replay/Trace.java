package dev.berth.replay;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Resources;
import dev.berth.kube.manifest.InvalidManifest;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Jobs in the order of their submission, the first at time zero. */
public final class Trace {
  private static final long COARSEST_STEP_SECONDS = 60;
  private static final int MOST_NAMESPACES = 1_000;

  final String name;
  final List<Job> jobs;
  final List<String> notes = new ArrayList<>();

  private Trace(Path file, TraceFormat format, List<Job> rows) {
    name = String.valueOf(file.getFileName());
    List<Job> asking =
        rows.stream()
            .filter(job -> !job.perPod().isEmpty())
            .sorted(Comparator.comparingLong(Job::submitSeconds))
            .toList();
    if (asking.isEmpty()) {
      throw new InvalidManifest(file.toString(), "no job asks for gpus, cpu or memory");
    }
    long first = asking.get(0).submitSeconds();
    jobs = asking.stream().map(job -> job.submittedAt(job.submitSeconds() - first)).toList();
    if (jobs.get(jobs.size() - 1).submitSeconds() > TraceFormat.LONGEST_SECONDS) {
      throw new InvalidManifest(file.toString(), "its jobs are submitted over more than ten years");
    }
    if (namespaces().size() > MOST_NAMESPACES) {
      throw new InvalidManifest(
          file.toString(), "has more than " + MOST_NAMESPACES + " namespaces");
    }
    if (!format.note.isEmpty()) {
      notes.add(format.note);
    }
    if (asking.size() < rows.size()) {
      notes.add("Jobs that ask for nothing are left out: " + (rows.size() - asking.size()) + ".");
    }
  }

  public static Trace read(Path file) {
    AtomicReference<TraceFormat> format = new AtomicReference<>(TraceFormat.BERTH);
    List<Job> rows =
        CsvFile.read(
            file,
            header -> {
              TraceFormat found = TraceFormat.of(header);
              found.check(header);
              format.set(found);
              return found::read;
            });
    return new Trace(file, requireNonNull(format.get()), rows);
  }

  SortedSet<String> namespaces() {
    return jobs.stream().map(Job::namespace).collect(Collectors.toCollection(TreeSet::new));
  }

  /** The resource that the figures are about. */
  String resource() {
    return Stream.of(Job.GPU, Resources.CPU)
        .filter(resource -> jobs.stream().anyMatch(job -> job.sizeIn(resource) > 0))
        .findFirst()
        .orElse(Resources.MEMORY);
  }

  /** Until the last submission, or, if all come at about one time, for as long as a median job. */
  long spanSeconds() {
    long median =
        jobs.stream()
            .mapToLong(Job::durationSeconds)
            .sorted()
            .skip(jobs.size() / 2)
            .findFirst()
            .orElseThrow();
    return Math.max(1, Math.max(median, jobs.get(jobs.size() - 1).submitSeconds()));
  }

  /** The longest step of the clock that loses none of the trace's times. */
  public long resolutionSeconds() {
    return jobs.stream()
        .flatMapToLong(job -> LongStream.of(job.submitSeconds(), job.durationSeconds()))
        .mapToObj(BigInteger::valueOf)
        .reduce(BigInteger.valueOf(COARSEST_STEP_SECONDS), BigInteger::gcd)
        .longValue();
  }

  /** What the earlier jobs use when one is submitted, on average, if none ever waits. */
  double usedAtSubmission(String resource) {
    PriorityQueue<Job> running = new PriorityQueue<>(Comparator.comparingLong(Job::endSeconds));
    double used = 0;
    double sum = 0;
    for (Job job : jobs) {
      while (!running.isEmpty() && running.element().endSeconds() <= job.submitSeconds()) {
        used -= (double) running.remove().sizeIn(resource);
      }
      sum += used;
      used += (double) job.sizeIn(resource);
      running.add(job);
    }
    return sum / jobs.size();
  }

  /** Size times duration, summed. */
  double work(String resource, Predicate<Job> which) {
    return jobs.stream()
        .filter(which)
        .mapToDouble(job -> (double) job.sizeIn(resource) * (double) job.durationSeconds())
        .sum();
  }
}
