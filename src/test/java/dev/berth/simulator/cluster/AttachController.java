package dev.berth.simulator.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.storage.StorageFact.Attached;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Attaches a bound pod's volumes, and detaches each some time after its last pod there has gone.
 */
public final class AttachController implements Watcher {
  private static final double SLOW = 0.15;
  private static final double FAILS = 0.03;
  private static final Duration UNTIL_REPAIRED = Duration.ofMinutes(8);

  private final World world;
  private final ApiServer api;
  private final VolumeFilters volumes;
  private final Map<String, List<Attached>> byPod = new HashMap<>();

  private AttachController(World world, ApiServer api) {
    this.world = world;
    this.api = api;
    volumes = new VolumeFilters(api.facts());
  }

  public static void start(World world, ApiServer api) {
    api.tellAtOnce(new AttachController(world, api));
  }

  @Override
  public void putPod(PodInfo pod) {
    if (Pods.isFinished(pod)) {
      removePod(pod.ref());
    } else if (Pods.isOnNode(pod)
        && pod.spec().constraints().hasVolumes()
        && !byPod.containsKey(pod.ref().uid())) {
      String node = Pods.nodeOf(pod);
      List<Attached> all =
          volumes.volumesOf(pod).stream()
              .map(volume -> new Attached(volume.handle() + "@" + node, node, volume, false))
              .toList();
      byPod.put(pod.ref().uid(), all);
      all.forEach(each -> world.agenda().expect(world.lag(10, 200), () -> attach(each)));
    }
  }

  private void attach(Attached attached) {
    if (volumes.isInUse(attached) && !api.facts().attachments().contains(attached)) {
      api.putStorage(attached);
    }
  }

  @Override
  public void removePod(PodRef pod) {
    for (Attached attached : requireNonNullElse(byPod.remove(pod.uid()), List.<Attached>of())) {
      Duration delay = world.lag(100, world.dice().chance(SLOW) ? 90_000 : 5_000);
      world.agenda().expect(delay, () -> detach(attached));
    }
  }

  private void detach(Attached attached) {
    if (volumes.isInUse(attached) || !api.facts().attachments().contains(attached)) {
      return;
    }
    if (!world.dice().chance(FAILS)) {
      remove(attached);
      return;
    }
    world.log(History.Kind.CHANGED, attached.name(), "fails to detach");
    api.putStorage(attached.asStuck());
    world.agenda().expect(UNTIL_REPAIRED, () -> remove(attached.asStuck()));
  }

  private void remove(Attached attached) {
    if (api.facts().attachments().contains(attached)) {
      world.log(History.Kind.RELEASED, attached.name(), "");
      api.write(Change.Kind.ATTACHMENT, to -> to.removeStorage(attached));
    }
  }
}
