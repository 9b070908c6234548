package dev.berth.simulator.cluster;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.PriorityQueue;

/** The simulated clock, and what is due to happen. Steps due at one time run in the order given. */
public final class Agenda implements InstantSource {
  public static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  static final Duration ROUND = Duration.ofMillis(1);

  private record Step(Instant at, Stage stage, long sequence, Runnable action) {}

  private final PriorityQueue<Step> steps =
      new PriorityQueue<>(
          Comparator.comparing(Step::at)
              .thenComparing(Step::stage)
              .thenComparingLong(Step::sequence));
  private Instant now = START;
  private Instant busyUntil = START;
  private long sequence;
  private boolean lockstep;
  private Stage stage = Stage.FACTS;

  @Override
  public Instant instant() {
    return now;
  }

  /** Adds a step that a quiet cluster may take too, such as a retry. */
  public void after(Duration delay, Runnable action) {
    at(now.plus(delay), action);
  }

  public void at(Instant time, Runnable action) {
    at(time, Stage.FACTS, action);
  }

  /** The stage counts only in lockstep. */
  public void at(Instant time, Stage its, Runnable action) {
    steps.add(new Step(due(time, its), lockstep ? its : Stage.FACTS, sequence++, action));
  }

  /** When such a step would run. One that has missed its stage waits for the next round. */
  public Instant due(Instant time, Stage its) {
    if (time.isAfter(now)) {
      return time;
    }
    boolean missed = its.compareTo(stage) < 0 || (its == Stage.PASS && stage == Stage.PASS);
    return missed ? now.plus(ROUND) : now;
  }

  /** From now on each millisecond is a round of {@link Stage stages}. */
  public void enterLockstep() {
    lockstep = true;
  }

  public boolean inLockstep() {
    return lockstep;
  }

  /** Adds a step before which the cluster is not quiet. */
  public void expect(Duration delay, Runnable action) {
    after(delay, action);
    if (now.plus(delay).isAfter(busyUntil)) {
      busyUntil = now.plus(delay);
    }
  }

  /** When the last expected step is, or was, due. */
  public Instant busyUntil() {
    return busyUntil;
  }

  /** Runs the next step if it is due by {@code limit}, and otherwise moves the clock there. */
  public boolean step(Instant limit) {
    Step next = steps.peek();
    if (next == null || next.at().isAfter(limit)) {
      now = limit.isAfter(now) ? limit : now;
      stage = Stage.FACTS;
      return false;
    }
    steps.remove();
    now = next.at();
    stage = next.stage();
    next.action().run();
    return true;
  }
}
