package dev.berth.core.decision.log;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Footprint;
import dev.berth.core.decision.Outcome;
import dev.berth.core.memory.FairShares;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The latest decisions, in bounded memory. Evictions, placements and the rest each have a share of
 * their own, so a storm of waits pushes out no eviction. Nor do one namespace's evictions push out
 * another's. The planner's thread owns it.
 */
public final class DecisionLog {
  private static final long MIB = 1 << 20;

  /** What a victim's place among the shares takes, if it is the only one of its namespace. */
  private static final int PLACE = 384;

  /** The heap that the log never exceeds. */
  public static final long MOST_BYTES = 64 * MIB;

  /**
   * Some decisions, newest first.
   *
   * @param total how many match, on all pages
   * @param more whether older ones match: pass the last item's id as {@code before} to get them
   */
  public record Page(List<Decision> items, int total, boolean more) {}

  private final FairShares<Decision> victims = new FairShares<>(10_000, 28 * MIB);
  private final Shelf askers = new Shelf(10_000, 4 * MIB);
  private final Shelf placements = new Shelf(10_000, MOST_BYTES / 4);
  private final Shelf others = new Shelf(10_000, MOST_BYTES / 4);
  private final List<Shelf> shelves = List.of(askers, placements, others);
  private final List<Iterable<Decision>> newestFirst =
      List.of(
          victims.newestFirst(), askers::newestFirst, placements::newestFirst, others::newestFirst);
  private final Map<Outcome, Decision> latest = new EnumMap<>(Outcome.class);
  private final Map<Outcome, Long> counts = new EnumMap<>(Outcome.class);
  private long lastId;
  private long lastIdAside;
  private int idsAside;

  /** Returns the decision with its id. */
  public Decision add(Decision unnumbered) {
    Decision decision = unnumbered.numbered(++lastId);
    Outcome outcome = decision.outcome();
    shelve(decision);
    latest.put(outcome, decision);
    counts.merge(outcome, 1L, Long::sum);
    return decision;
  }

  /** Keeps the next ids for {@link #recall}, so that what is older also reads as older. */
  public void setIdsAside(int count) {
    lastId += count;
    lastIdAside = lastId;
    idsAside = count;
  }

  /** Takes in an earlier planner's evictions, which count in none of this one's figures. */
  public void recall(List<Decision> evictions) {
    Set<List<?>> known = new HashSet<>();
    victims
        .newestFirst()
        .forEach(decision -> known.add(List.of(decision.pod(), decision.outcome())));
    List<Decision> news =
        evictions.stream()
            .filter(decision -> known.add(List.of(decision.pod(), decision.outcome())))
            .sorted(Comparator.comparing(Decision::at))
            .toList();
    if (news.size() > idsAside) {
      setIdsAside(news.size());
    }
    long id = lastIdAside - idsAside;
    idsAside = 0;
    for (Decision decision : news) {
      shelveVictim(decision.numbered(++id));
    }
  }

  private void shelve(Decision decision) {
    if (decision.isRemoval()) {
      shelveVictim(decision);
    } else if (decision.outcome() == Outcome.EVICTING) {
      askers.add(decision);
    } else {
      (decision.outcome() == Outcome.PLACED ? placements : others).add(decision);
    }
  }

  private void shelveVictim(Decision decision) {
    int bytes = PLACE + Footprint.of(decision) + Footprint.of(decision.grounds());
    victims.add(decision.id(), decision.pod().namespace(), decision, bytes);
  }

  public Optional<Decision> get(long id) {
    return find(decision -> true, id - 1, id + 1, 1).items().stream().findFirst();
  }

  /** The newest that match. */
  public List<Decision> find(Predicate<Decision> query, int limit) {
    return find(query, 0, Long.MAX_VALUE, limit).items();
  }

  /** The newest that match and have an id above {@code after} and below {@code before}. */
  public Page find(Predicate<Decision> query, long after, long before, int limit) {
    List<Decision> found = new ArrayList<>();
    int total = 0;
    int older = 0;
    for (Iterable<Decision> shelf : newestFirst) {
      int taken = 0;
      for (Decision decision : shelf) {
        if (decision.id() <= after) {
          break;
        }
        if (query.test(decision)) {
          total++;
          if (decision.id() < before && taken++ < limit) {
            found.add(decision);
          }
        }
      }
      older += taken;
    }
    found.sort(Comparator.comparingLong(Decision::id).reversed());
    List<Decision> items = List.copyOf(found.subList(0, Math.min(limit, found.size())));
    return new Page(items, total, older > items.size());
  }

  /** All with an id above {@code after}, in no order. Quick, as it neither tests nor sorts. */
  public List<Decision> since(long after) {
    List<Decision> found = new ArrayList<>();
    for (Iterable<Decision> shelf : newestFirst) {
      for (Decision decision : shelf) {
        if (decision.id() <= after) {
          break;
        }
        found.add(decision);
      }
    }
    return found;
  }

  /** The last with this outcome, even if the log has dropped it since. */
  public Optional<Decision> latest(Outcome outcome) {
    return Optional.ofNullable(latest.get(outcome));
  }

  /** How many have had this outcome, the dropped ones too. */
  public long count(Outcome outcome) {
    return counts.getOrDefault(outcome, 0L);
  }

  /** 0 before the first decision. */
  public long lastId() {
    return lastId;
  }

  /** How many are kept. */
  public int size() {
    return victims.newestFirst().size() + shelves.stream().mapToInt(Shelf::size).sum();
  }

  /** No less than the heap that they take. */
  public long bytes() {
    return victims.bytes() + shelves.stream().mapToLong(Shelf::bytes).sum();
  }
}
