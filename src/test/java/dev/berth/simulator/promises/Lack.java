package dev.berth.simulator.promises;

import dev.berth.core.model.NodeInfo;
import dev.berth.simulator.cluster.PeerFilters;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import dev.berth.simulator.cluster.VolumeFilters;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What, besides plain room, an asker's victims kept from it. */
public enum Lack {
  PORT,
  /** By anti-affinity or spread. */
  DISTANCE,
  ATTACHMENT,
  /** One that is {@code ReadWriteOncePod}. */
  VOLUME_CLAIM,
  DEVICE;

  /** On the nodes that it holds, while its victims still run. */
  static Set<Lack> of(Knowledge known, Unit asker) {
    Set<Lack> lacks = EnumSet.noneOf(Lack.class);
    List<Seat> running = known.bound(Pods::isLive);
    PeerFilters peers = new PeerFilters(known.facts);
    VolumeFilters volumes = new VolumeFilters(known.facts);
    for (Seat hold : known.holds(known.plan)) {
      NodeInfo node = known.facts.node(hold.node());
      if (node == null || !asker.pods.contains(hold.pod())) {
        continue;
      }
      Map<Lack, Boolean> found =
          Map.of(
              PORT, peers.isPortTaken(hold, running),
              DISTANCE, peers.isRepelled(hold, running) || !peers.keepsSpread(hold, running),
              ATTACHMENT, !volumes.attaches(hold, running, attached -> false),
              VOLUME_CLAIM, volumes.isTaken(hold.pod(), running),
              DEVICE,
                  !new DeviceRoom(known.facts)
                      .admits(hold, node, running, asker.pods, Reading.POSSIBLE));
      found.keySet().stream().filter(found::get).forEach(lacks::add);
    }
    return lacks;
  }
}
