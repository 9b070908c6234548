package dev.berth.simulator.cluster;

import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.model.devices.ResourceSlice;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.StorageFact;
import java.util.function.Consumer;

/** One watch event. Those of one kind arrive in order; the kinds overtake each other. */
public record Change(Kind kind, Consumer<Watcher> content) {
  public enum Kind {
    NODE,
    POD,
    CONTROLLER,
    BUDGET,
    NAMESPACE,
    QUEUE,
    PARTITION,
    RESERVATION,
    POLICY,
    VOLUME_CLAIM,
    CSI_NODE,
    ATTACHMENT,
    RESOURCE_CLAIM,
    SLICE,
    DEVICE_CLASS,
    TEMPLATE,
    PAST_USAGE
  }

  public void tell(Watcher watcher) {
    content.accept(watcher);
  }

  static Change of(DeviceFact fact, boolean exists) {
    Kind kind = Kind.DEVICE_CLASS;
    if (fact instanceof ResourceClaim) {
      kind = Kind.RESOURCE_CLAIM;
    } else if (fact instanceof ResourceSlice) {
      kind = Kind.SLICE;
    } else if (fact instanceof DeviceFact.Template) {
      kind = Kind.TEMPLATE;
    }
    return new Change(kind, exists ? to -> to.putDevices(fact) : to -> to.removeDevices(fact));
  }

  static Change of(StorageFact fact) {
    return new Change(
        fact instanceof StorageFact.Attached ? Kind.ATTACHMENT : Kind.CSI_NODE,
        to -> to.putStorage(fact));
  }

  static Change of(ClaimInfo claim) {
    return new Change(Kind.VOLUME_CLAIM, to -> to.putClaim(claim));
  }
}
