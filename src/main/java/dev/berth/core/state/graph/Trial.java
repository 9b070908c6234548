package dev.berth.core.state.graph;

import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.keys.ExpectedPods;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Changes made to the real state to see what would fit. Closing undoes them, so a search that fails
 * in any way leaves no trace. Trials nest.
 */
public final class Trial implements AutoCloseable {
  private final Ledger ledger;
  private final List<Runnable> undo = new ArrayList<>();

  Trial(Ledger ledger) {
    this.ledger = ledger;
  }

  public void hold(Pod pod, Node node) {
    setHold(pod, ledger.newHold(node));
  }

  public void setHold(Pod pod, @Nullable Hold hold) {
    Hold before = pod.hold;
    ledger.setHold(pod, hold);
    note(
        pod,
        hold == null ? 1 : 31L * hold.node().name().hashCode(),
        () -> ledger.setHold(pod, before));
  }

  /** Takes up room, on the node and under the queue's maximum, for pods that do not exist. */
  public void setAside(ExpectedPods pods, Node node, Account account) {
    ledger.setAside(pods, node, account, 1);
    note(
        pods.count() * 31L + node.name().hashCode(),
        () -> ledger.setAside(pods, node, account, -1));
  }

  public void setDemand(Pod pod, Demand demand) {
    Demand before = pod.demand;
    ledger.change(pod, () -> pod.demand(demand));
    note(pod, demand.charge().hashCode(), () -> ledger.change(pod, () -> pod.demand(before)));
  }

  /** Has the pod count against no limit, as if it had ended. */
  public void uncharge(Pod pod) {
    Account account = pod.chargedTo;
    ledger.change(pod, () -> pod.chargedTo = null);
    undo.add(() -> ledger.change(pod, () -> pod.chargedTo = account));
  }

  /** Has the waiting pods count against their queue's limits, and take room on no node. */
  public void charge(List<Pod> pods) {
    Node nowhere = new Node("", new Partition(""));
    pods.forEach(pod -> hold(pod, nowhere));
  }

  /** Has a unit that has no room wait in another partition. It is in no rank there. */
  public void chargeTo(Account account, Unit unit) {
    Account before = unit.account;
    setAccount(unit, account);
    note(account.partition().hashCode(), () -> setAccount(unit, before));
  }

  private void setAccount(Unit unit, Account account) {
    unit.account = account;
    unit.pods.forEach(pod -> ledger.change(pod, () -> pod.chargedTo = account));
  }

  /** Has a terminating pod's room be on its way. */
  public void hurry(Pod pod) {
    boolean before = pod.lingering;
    ledger.setLingering(pod, false);
    note(pod, 2, () -> ledger.setLingering(pod, before));
  }

  public void condemn(Pod pod, @Nullable Unit asker) {
    ledger.condemn(pod, asker);
    note(pod, 3, () -> ledger.spare(pod));
  }

  public void keepRoom(Pod moved, Node destination) {
    ledger.keepRoom(moved, destination);
    note(moved, 37L * destination.name().hashCode(), () -> ledger.releaseRoom(moved));
  }

  public void spare(Pod pod) {
    Unit asker = pod.asker;
    ledger.spare(pod);
    note(pod, 4, () -> ledger.condemn(pod, asker));
  }

  private void note(Pod pod, long change, Runnable reverse) {
    note(((long) pod.ref().uid().hashCode() << 32) ^ change, reverse);
  }

  private void note(long change, Runnable reverse) {
    // Scattered, so that different sets of changes have different sums.
    long mark = new SplittableRandom(change).nextLong();
    ledger.trialSignature += mark;
    undo.add(
        () -> {
          ledger.trialSignature -= mark;
          reverse.run();
        });
  }

  /** Adds a step of the caller's own to what is undone. */
  public void onUndo(Runnable step) {
    undo.add(step);
  }

  /** A point to go back to. */
  public int savepoint() {
    return undo.size();
  }

  public void undoTo(int savepoint) {
    while (undo.size() > savepoint) {
      undo.remove(undo.size() - 1).run();
    }
  }

  @Override
  public void close() {
    undoTo(0);
  }
}
