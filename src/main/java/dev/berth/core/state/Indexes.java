package dev.berth.core.state;

import dev.berth.core.devices.Devices;
import dev.berth.core.devices.Steps;
import dev.berth.core.state.graph.Ledger;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.volumes.Volumes;
import java.util.Collection;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Passes the graph's changes on to what is kept beside it. */
final class Indexes implements Ledger.Listener {
  private static final int STEPS_PER_CHANGE = 30;

  Function<String, @Nullable Pod> podsByUid = uid -> null;
  final Work work = new Work();
  final PodIndex pods = new PodIndex(work);
  final Budgets budgets = new Budgets();
  final Volumes volumes = new Volumes(work::spend);
  final Devices devices =
      new Devices(
          uid -> podsByUid.apply(uid),
          new Steps() {
            @Override
            public void spend(long steps) {
              work.spend(steps);
            }

            @Override
            public void keep(long steps) {
              work.keep(steps);
            }

            @Override
            public boolean mayKeepMore() {
              return work.mayKeepMore();
            }
          });
  private @Nullable Occupancy occupancy;

  /** Kept only from the first time that a limit asks for it. */
  Occupancy occupancy(Collection<Pod> all) {
    if (occupancy == null) {
      occupancy = new Occupancy();
      for (Pod pod : all) {
        occupancy.book(pod, 1);
      }
    }
    return occupancy;
  }

  @Override
  public void added(Pod pod) {
    pods.add(pod);
    if (!pod.isPlaceholder()) {
      volumes.added(pod);
      devices.index(pod, 1);
    }
  }

  @Override
  public void removed(Pod pod) {
    pods.remove(pod);
    if (!pod.isPlaceholder()) {
      volumes.removed(pod);
      devices.index(pod, -1);
    }
  }

  @Override
  public void changing() {
    work.add(STEPS_PER_CHANGE);
  }

  @Override
  public void count(Pod pod, int sign) {
    pods.book(pod, sign);
    volumes.count(pod, sign);
    devices.count(pod, sign);
    if (occupancy != null) {
      occupancy.book(pod, sign);
    }
  }

  @Override
  public void condemned(Pod pod) {
    budgets.spend(pod);
  }

  @Override
  public void spared(Pod pod) {
    budgets.refund(pod);
  }

  @Override
  public void regrouping() {
    pods.dropCounts();
    volumes.nodeChanged();
  }
}
