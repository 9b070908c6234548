package dev.berth.core.state.graph;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One queue's units and running sums in one partition. Each sum includes the queues under it. Those
 * that a maximum is tested against also include its guests: pods that have room here, and are
 * charged in another partition.
 */
public final class Account {
  private final String name;
  private final String partition;
  private @Nullable Account parent;
  final Set<Unit> units = new LinkedHashSet<>();
  Resources present = Resources.NONE;
  Resources planned = Resources.NONE;
  Resources usage = Resources.NONE;
  Resources running = Resources.NONE;
  Resources cleared = Resources.NONE;
  Resources passed = Resources.NONE;
  Resources waiting = Resources.NONE;
  Resources drivers = Resources.NONE;
  // The guests' part of planned, and of present and cleared.
  Resources guestsPlanned = Resources.NONE;
  Resources guests = Resources.NONE;
  int boundPods;
  int waitingPods;
  long demandVersion;

  /** It starts under the root. */
  public Account(String name, String partition) {
    this.name = name;
    this.partition = partition;
  }

  public String partition() {
    return partition;
  }

  public boolean isInDefaultPartition() {
    return partition.equals(PartitionSpec.DEFAULT);
  }

  /** For a message: its name, with its partition unless that is the default one. */
  public String title() {
    return isInDefaultPartition() ? name : name + " in partition " + partition;
  }

  public String name() {
    return name;
  }

  public @Nullable Account parent() {
    return parent;
  }

  /** Takes its sums from its old ancestors to its new ones, none of which may lie under it. */
  public void moveUnder(@Nullable Account newParent) {
    addToAncestors(-1);
    parent = newParent;
    addToAncestors(1);
  }

  private void addToAncestors(int sign) {
    for (Account above = parent; above != null; above = above.parent) {
      above.present = above.present.plus(present.times(sign));
      above.planned = above.planned.plus(planned.times(sign));
      above.usage = above.usage.plus(usage.times(sign));
      above.running = above.running.plus(running.times(sign));
      above.cleared = above.cleared.plus(cleared.times(sign));
      above.passed = above.passed.plus(passed.times(sign));
      above.waiting = above.waiting.plus(waiting.times(sign));
      above.drivers = above.drivers.plus(drivers.times(sign));
      above.guestsPlanned = above.guestsPlanned.plus(guestsPlanned.times(sign));
      above.guests = above.guests.plus(guests.times(sign));
      above.boundPods += sign * boundPods;
      above.waitingPods += sign * waitingPods;
    }
  }

  /** Whether {@code other} is this account or lies under it. */
  public boolean contains(Account other) {
    for (Account account = other; account != null; account = account.parent) {
      if (equals(account)) {
        return true;
      }
    }
    return false;
  }

  /** The highest of this and its ancestors that does not hold {@code other} too. */
  public Account branchApartFrom(Account other) {
    Account above = parent();
    return above == null || above.contains(other) ? this : above.branchApartFrom(other);
  }

  public Set<Unit> units() {
    return units;
  }

  /** Holds and bound pods, without terminating pods and victims. Decides the excess. */
  public Resources usage() {
    return usage;
  }

  /** The usage without the holds. */
  public Resources running() {
    return running;
  }

  /** Holds and bound pods, without those whose room is on its way. Decides who gets a hold. */
  public Resources planned() {
    return planned;
  }

  /** Its own bound pods whose room is not on its way. */
  public Resources staying() {
    return planned.minus(guestsPlanned).minus(usage.minus(running));
  }

  /** All bound pods, and the holds that may start. */
  public Resources presentOrCleared() {
    return present.plus(cleared);
  }

  /** The guests' part of {@link #presentOrCleared}. They use none of the guarantee here. */
  public Resources guests() {
    return guests;
  }

  /** All bound pods, and the holds that filter has passed. */
  public Resources presentOrPassed() {
    return present.plus(passed);
  }

  public Resources waiting() {
    return waiting;
  }

  /** What its drivers hold or use, until they are terminating. */
  public Resources drivers() {
    return drivers;
  }

  public int boundPods() {
    return boundPods;
  }

  public int waitingPods() {
    return waitingPods;
  }

  /** Changes whenever the order of its units may have. */
  public long demandVersion() {
    return demandVersion;
  }
}
