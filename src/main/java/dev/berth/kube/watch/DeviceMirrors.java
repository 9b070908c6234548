package dev.berth.kube.watch;

import dev.berth.core.fault.Subject;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.plan.Planner;
import dev.berth.kube.devices.CelSelector;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.translate.DeviceClaims;
import dev.berth.kube.translate.DeviceSlices;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** The watches of Dynamic Resource Allocation, which a cluster may not have. */
final class DeviceMirrors {
  private static final String GROUP = "resource.k8s.io";

  private final KubernetesClient client;
  private final PlannerLoop loop;
  private final Mirror.Listener<DeviceFact> facts;

  private DeviceMirrors(KubernetesClient client, PlannerLoop loop) {
    this.client = client;
    this.loop = loop;
    facts =
        ClusterMirrors.feeding(
            loop,
            it -> new Subject(it.kind(), it.namespace(), it.name()),
            Planner::putDevices,
            Planner::removeDevices);
  }

  static List<Mirror<?, ?>> of(KubernetesClient client, PlannerLoop loop) {
    DeviceMirrors all = new DeviceMirrors(client, loop);
    return List.of(
        all.needed("resourceslices", client.resources(ResourceSlice.class), DeviceSlices::slice),
        all.needed(
            "deviceclasses", client.resources(DeviceClass.class), DeviceMirrors::deviceClass),
        all.needed(
            "resourceclaims",
            client.resources(ResourceClaim.class).inAnyNamespace(),
            DeviceClaims::claim),
        // Without these, a pod is judged once its claims have been made.
        all.mirror(
            "resourceclaimtemplates",
            client.resources(ResourceClaimTemplate.class).inAnyNamespace(),
            DeviceClaims::template,
            served -> {}),
        all.taintRules("v1alpha3"),
        all.taintRules("v1beta2"));
  }

  /** No selector is tested before there is a class, so the planner never waits for CEL to load. */
  private static DeviceFact deviceClass(DeviceClass deviceClass) {
    CelSelector.prepare();
    return DeviceSlices.deviceClass(deviceClass);
  }

  /** A kind without which devices are left to kube-scheduler. */
  private <T extends HasMetadata> Mirror<?, ?> needed(
      String kind,
      FilterWatchListDeletable<T, ? extends KubernetesResourceList<T>, ?> source,
      Function<T, DeviceFact> translation) {
    DeviceFact unserved = new DeviceFact.Unserved(kind);
    return mirror(
        kind,
        source,
        translation,
        served ->
            loop.submit(
                served
                    ? planner -> planner.removeDevices(unserved)
                    : planner -> planner.putDevices(unserved)));
  }

  private <T extends HasMetadata> Mirror<?, ?> mirror(
      String kind,
      FilterWatchListDeletable<T, ? extends KubernetesResourceList<T>, ?> source,
      Function<T, DeviceFact> translation,
      Consumer<Boolean> onServed) {
    Mirror<?, ?> mirror = new Mirror<>(kind, source, false, translation, facts);
    mirror.reportTo(loop);
    mirror.mayBeUnserved(new Serving(() -> exists("v1", kind), onServed));
    return mirror;
  }

  private Mirror<?, ?> taintRules(String version) {
    String plural = "devicetaintrules";
    Mirror<?, Optional<DeviceFact>> mirror =
        new Mirror<>(
            plural + "." + version,
            client.genericKubernetesResources(
                new ResourceDefinitionContext.Builder()
                    .withGroup(GROUP)
                    .withVersion(version)
                    .withKind("DeviceTaintRule")
                    .withPlural(plural)
                    .withNamespaced(false)
                    .build()),
            false,
            rule -> DeviceSlices.taintRule(version, rule),
            (before, after) ->
                facts.changed(
                    before == null ? null : before.orElse(null),
                    after == null ? null : after.orElse(null)));
    mirror.makeOptional(status -> {}, () -> {});
    mirror.mayBeUnserved(new Serving(() -> exists(version, plural), served -> {}));
    return mirror;
  }

  private boolean exists(String version, String plural) {
    var api = client.getApiResources(GROUP + "/" + version);
    return api != null && api.getResources().stream().anyMatch(it -> it.getName().equals(plural));
  }
}
