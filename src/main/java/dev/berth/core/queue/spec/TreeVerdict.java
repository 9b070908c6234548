package dev.berth.core.queue.spec;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Which specs are in force once the whole tree has been judged. A change that breaks a rule falls
 * back to that Queue's last applied spec, and holds up no other change. A spec that has not changed
 * always stays in force, so no mistake elsewhere costs a team its guarantee.
 *
 * @param problems why a change was refused, or what is wrong with a spec that stays in force
 */
public record TreeVerdict(
    SortedMap<String, QueueSpec> inForce, SortedMap<String, String> problems) {

  /**
   * Judges the specs that are wanted. Of two changes that exclude each other, the older Queue's
   * wins.
   *
   * @param applied what was in force before; a name that is not wanted has been deleted
   * @param unreadable the Queues that exist, and have no spec that could be wanted
   */
  public static TreeVerdict of(
      Map<String, QueueSpec> wanted, Map<String, QueueSpec> applied, Set<String> unreadable) {
    return new Judging(wanted, applied, unreadable).verdict();
  }

  private static final class Judging {
    private final Map<String, QueueSpec> wanted;
    private final SortedMap<String, QueueSpec> applied;
    private final Set<String> declared;
    private final SortedMap<String, QueueSpec> inForce;
    private final SortedMap<String, TreeFault> refused = new TreeMap<>();

    /** Faults that no change caused, as when a parent was deleted. */
    private final Set<TreeFault> standing;

    Judging(Map<String, QueueSpec> wanted, Map<String, QueueSpec> applied, Set<String> unreadable) {
      this.wanted = wanted;
      this.applied = new TreeMap<>(applied);
      this.applied.keySet().retainAll(wanted.keySet());
      declared = new TreeSet<>(wanted.keySet());
      declared.addAll(unreadable);
      inForce = new TreeMap<>(wanted);
      standing = TreeRules.faultsOf(this.applied, declared);
    }

    TreeVerdict verdict() {
      for (List<TreeFault> faults = newFaults(); !faults.isEmpty(); faults = newFaults()) {
        int before = refused.size();
        faults.forEach(fault -> fault.queues().forEach(name -> refuse(name, fault)));
        if (refused.size() == before) {
          // The cause lies further up or down the tree than the fault tells.
          for (String name : wanted.keySet()) {
            refuse(name, faults.get(0));
          }
        }
      }
      boolean anyAccepted = true;
      while (anyAccepted) {
        anyAccepted = tryRefusedOneByOne();
      }
      SortedMap<String, String> problems = new TreeMap<>();
      refused.forEach((name, fault) -> problems.put(name, fault.message()));
      if (!standing.isEmpty()) {
        for (TreeFault fault : TreeRules.faultsOf(inForce, declared)) {
          fault.queues().forEach(name -> problems.putIfAbsent(name, fault.message()));
        }
      }
      return new TreeVerdict(inForce, problems);
    }

    private List<TreeFault> newFaults() {
      return TreeRules.faultsOf(inForce, declared).stream()
          .filter(fault -> !standing.contains(fault))
          .toList();
    }

    private void refuse(String name, TreeFault fault) {
      if (!requireNonNull(wanted.get(name)).equals(applied.get(name))) {
        refused.putIfAbsent(name, fault);
        inForce.compute(name, (unused, spec) -> applied.get(name));
      }
    }

    private boolean tryRefusedOneByOne() {
      int before = refused.size();
      List<QueueSpec> oldestFirst =
          refused.keySet().stream()
              .map(name -> requireNonNull(wanted.get(name)))
              .sorted(Comparator.comparing(QueueSpec::createdAt))
              .toList();
      for (QueueSpec spec : oldestFirst) {
        inForce.put(spec.name(), spec);
        List<TreeFault> faults = newFaults();
        if (faults.isEmpty()) {
          refused.remove(spec.name());
        } else {
          // By itself, a member of a new cycle only seems to have an invalid parent.
          refused.merge(
              spec.name(),
              faults.get(0),
              (first, now) -> first.kind() == TreeFault.Kind.CYCLE ? first : now);
          inForce.compute(spec.name(), (name, tried) -> applied.get(name));
        }
      }
      return refused.size() < before;
    }
  }
}
