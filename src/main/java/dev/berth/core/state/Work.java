package dev.berth.core.state;

import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts what searches do, in steps of about one look at a node, and stops one that passes its
 * bound. Searches change the state only in a {@link Trial}, so a stopped one leaves no trace.
 */
public final class Work {
  /** A failure that costs less than this is cheaper to repeat than to remember. */
  private static final long WORTH_REMEMBERING = 5_000;

  /** Between the ends of two passes, for results that are kept outside any search. */
  private static final long SPARE = 300_000;

  private static final class Exhausted extends RuntimeException {
    Exhausted() {
      super(null, null, false, false);
    }
  }

  private long done;
  private long kept;
  private long lost;
  private long spare = SPARE;
  private long limit = Long.MAX_VALUE;
  private @Nullable SearchNotes notes;

  /** All steps so far. */
  public long done() {
    return done;
  }

  /** How many results have been kept for later searches. */
  public long kept() {
    return kept;
  }

  /** How often kept results have been dropped for lack of space. */
  public long lost() {
    return lost;
  }

  void noteLoss() {
    lost++;
  }

  /** Spends steps on a result that has been kept, and so need not be found again. */
  void keep(long steps) {
    kept++;
    spare -= limit == Long.MAX_VALUE ? steps : 0;
    spend(steps);
  }

  /** Inside a search always, since that is stopped at its bound. */
  boolean mayKeepMore() {
    return limit != Long.MAX_VALUE || spare > 0;
  }

  public void endPass() {
    spare = SPARE;
  }

  /** For a step that must not be stopped halfway. */
  void add(long steps) {
    done += steps;
  }

  public void spend(long steps) {
    done += steps;
    if (done > limit) {
      throw new Exhausted();
    }
  }

  /** Returns whether the search came to its end in so many steps. These calls do not nest. */
  public boolean within(long steps, @Nullable SearchNotes known, Runnable search) {
    limit = done + steps;
    notes = known;
    try {
      search.run();
      return true;
    } catch (Exhausted stopped) {
      return false;
    } finally {
      limit = Long.MAX_VALUE;
      notes = null;
    }
  }

  /** Runs one part of a search, unless an earlier run of that search has seen the part fail. */
  public boolean unlessDeadEnd(Supplier<SearchNotes.Key> part, BooleanSupplier search) {
    if (notes != null && !notes.isEmpty() && isDeadEnd(part.get())) {
      return false;
    }
    long start = done;
    boolean found = search.getAsBoolean();
    if (!found && done - start >= WORTH_REMEMBERING) {
      noteDeadEnd(part.get(), start);
    }
    return found;
  }

  public boolean isDeadEnd(SearchNotes.Key part) {
    return notes != null && notes.deadEnds.contains(part);
  }

  /** {@code start} is what had been {@link #done} when the part began. */
  public void noteDeadEnd(SearchNotes.Key part, long start) {
    if (notes != null && done - start >= WORTH_REMEMBERING) {
      notes.deadEnds.add(part);
      notes.placements.remove(part);
      kept++;
    }
  }

  /** The nodes that an earlier run of this part chose for the pods. They need testing again. */
  public Map<Pod, Node> choicesIn(SearchNotes.Key part) {
    return notes == null ? Map.of() : notes.placements.getOrDefault(part, Map.of());
  }

  public void noteChoice(SearchNotes.Key part, Pod pod, Node node) {
    if (notes != null
        && notes.placements.computeIfAbsent(part, unused -> new HashMap<>()).put(pod, node)
            == null) {
      kept++;
    }
  }
}
