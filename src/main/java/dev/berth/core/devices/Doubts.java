package dev.berth.core.devices;

import dev.berth.core.model.devices.ClaimSpec.Alternative;
import dev.berth.core.model.devices.Demand.Need;
import dev.berth.core.model.devices.DeviceFact.DeviceClass;
import dev.berth.core.model.devices.DeviceSelector;
import dev.berth.core.state.graph.Pod;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where Berth cannot tell which devices kube-scheduler would give a pod. */
final class Doubts {
  private final Classes classes;
  private final Inventory inventory;
  private final Set<String> unserved;

  /** {@code unserved} has the kinds that Berth cannot list, and is read as it changes. */
  Doubts(Classes classes, Inventory inventory, Set<String> unserved) {
    this.classes = classes;
    this.inventory = inventory;
    this.unserved = unserved;
  }

  @Nullable String about(List<Pod> pods) {
    for (Pod pod : pods) {
      if (!unserved.isEmpty() && !pod.constraints().deviceClaims().isEmpty()) {
        return "the API server does not serve Berth resource.k8s.io/v1 "
            + String.join(" or ", unserved);
      }
      for (Need need : pod.demand().needs()) {
        String doubt = about(need);
        if (doubt != null) {
          return doubt;
        }
      }
    }
    return null;
  }

  private @Nullable String about(Need need) {
    if (need.plain() && need.name().startsWith(DeviceClass.PREFIX)) {
      return "not every kube-scheduler serves a plain request for " + need.name();
    }
    String subject = DeviceObstacle.nameOf(need);
    // A failure on one node ends kube-scheduler's try on all.
    return Stream.concat(
            need.spec()
                .alternatives()
                .flatMap(this::selectorsOf)
                .flatMap(it -> Stream.ofNullable(it.doubt()))
                .map(
                    cause -> "it cannot evaluate a selector for %s (%s)".formatted(subject, cause)),
            need.spec()
                .alternatives()
                .flatMap(it -> Stream.ofNullable(inventory.failureOf(it)))
                .map(
                    cause ->
                        "a selector for %s fails on some devices (%s)".formatted(subject, cause)))
        .findFirst()
        .orElse(null);
  }

  private Stream<DeviceSelector> selectorsOf(Alternative request) {
    return Stream.concat(
        Stream.ofNullable(classes.named(request.deviceClass()))
            .flatMap(it -> it.selectors().stream()),
        request.selectors().stream());
  }
}
