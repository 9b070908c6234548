package dev.berth.kube.translate;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.Taint;
import dev.berth.core.model.Toleration;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ClaimSpec.Alternative;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.DeviceSelector;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.kube.translate.fields.Fields;
import dev.berth.kube.translate.fields.Interner;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.resource.v1.AllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceConstraint;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceSubRequest;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceToleration;
import io.fabric8.kubernetes.api.model.resource.v1.ExactDeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimConsumerReference;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimStatus;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads ResourceClaims and their templates, with the defaults that the API server gives them. */
public final class DeviceClaims {
  private static final String FOR_PLAIN_REQUESTS = "resource.kubernetes.io/extended-resource-claim";

  /** Far more than a claim can be given, and little enough to add up. */
  private static final int LARGEST_COUNT = 1_000_000;

  // Thousands of claims come from one template.
  private static final Interner<ClaimSpec> SPECS = new Interner<>();

  private DeviceClaims() {}

  public static DeviceFact.Template template(ResourceClaimTemplate template) {
    return new DeviceFact.Template(
        template.getMetadata().getNamespace().intern(),
        template.getMetadata().getName(),
        spec(template.getSpec() == null ? null : template.getSpec().getSpec()));
  }

  public static ResourceClaim claim(
      io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim claim) {
    ObjectMeta metadata = claim.getMetadata();
    ResourceClaimStatus status =
        Objects.requireNonNullElseGet(claim.getStatus(), ResourceClaimStatus::new);
    ClaimSpec spec = spec(claim.getSpec());
    return new ResourceClaim(
        new ResourceClaim.Id(metadata.getNamespace().intern(), metadata.getName()),
        spec,
        Fields.orEmpty(metadata.getOwnerReferences()).stream()
            .filter(owner -> Boolean.TRUE.equals(owner.getController()))
            .findFirst()
            .map(owner -> Fields.textOrNull(owner.getUid()))
            .orElse(null),
        "true".equals(Fields.orEmpty(metadata.getAnnotations()).get(FOR_PLAIN_REQUESTS)),
        metadata.getDeletionTimestamp() != null,
        status.getAllocation() == null ? null : allocation(status.getAllocation(), spec),
        compact(Fields.orEmpty(status.getReservedFor()).stream().map(DeviceClaims::consumer)));
  }

  private static <T> List<T> compact(Stream<T> items) {
    return List.copyOf(items.toList());
  }

  private static String consumer(ResourceClaimConsumerReference consumer) {
    return Fields.textOrNull(consumer.getApiGroup()) == null
            && "pods".equals(consumer.getResource())
        ? requireNonNullElse(consumer.getUid(), "").intern()
        : "";
  }

  private static ResourceClaim.Allocation allocation(AllocationResult allocation, ClaimSpec spec) {
    List<DeviceRequestAllocationResult> results =
        Fields.orEmpty(
            allocation.getDevices() == null ? null : allocation.getDevices().getResults());
    return new ResourceClaim.Allocation(
        compact(
            results.stream()
                .filter(result -> !Boolean.TRUE.equals(result.getAdminAccess()))
                .map(result -> result(result, spec))),
        allocation.getNodeSelector() == null
            ? null
            : DeviceFields.nodes(allocation.getNodeSelector()));
  }

  /** Where Berth cannot read the request, it goes by the driver, after which classes are named. */
  private static ResourceClaim.Result result(DeviceRequestAllocationResult result, ClaimSpec spec) {
    String driver = result.getDriver().intern();
    return new ResourceClaim.Result(
        new Device.Id(driver, result.getPool().intern(), result.getDevice().intern()),
        spec.alternatives()
            .filter(request -> request.name().equals(result.getRequest()))
            .map(Alternative::deviceClass)
            .findFirst()
            .orElse(driver),
        result.getShareID() == null
            ? null
            : DeviceFields.byName(result.getConsumedCapacity(), DeviceFields::thousandths));
  }

  /** A request of a kind that is newer than Berth is left out, and puts the others in doubt. */
  private static ClaimSpec spec(@Nullable ResourceClaimSpec spec) {
    DeviceClaim devices =
        Objects.requireNonNullElseGet(spec == null ? null : spec.getDevices(), DeviceClaim::new);
    List<DeviceRequest> requests = Fields.orEmpty(devices.getRequests());
    List<DeviceConstraint> constraints = Fields.orEmpty(devices.getConstraints());
    boolean known =
        requests.stream().allMatch(DeviceClaims::isKnown)
            && constraints.stream().allMatch(it -> attributeOf(it) != null);
    return SPECS.intern(
        new ClaimSpec(
            requests.stream().filter(DeviceClaims::isKnown).map(it -> request(it, known)).toList(),
            constraints.stream().flatMap(DeviceClaims::constraint).toList()));
  }

  private static boolean isKnown(DeviceRequest request) {
    return request.getExactly() != null || !Fields.orEmpty(request.getFirstAvailable()).isEmpty();
  }

  private static ClaimSpec.Request request(DeviceRequest request, boolean allKnown) {
    String name = requireNonNullElse(request.getName(), "");
    return new ClaimSpec.Request(
        name,
        request.getExactly() != null
            ? List.of(alternative(name, request.getExactly(), allKnown))
            : request.getFirstAvailable().stream()
                .map(it -> alternative(name + "/" + it.getName(), asExact(it), allKnown))
                .toList());
  }

  private static ExactDeviceRequest asExact(DeviceSubRequest request) {
    ExactDeviceRequest exact = new ExactDeviceRequest();
    exact.setDeviceClassName(request.getDeviceClassName());
    exact.setSelectors(request.getSelectors());
    exact.setAllocationMode(request.getAllocationMode());
    exact.setCount(request.getCount());
    exact.setTolerations(request.getTolerations());
    exact.setCapacity(request.getCapacity());
    return exact;
  }

  private static Alternative alternative(
      String name, ExactDeviceRequest request, boolean allKnown) {
    String mode = requireNonNullElse(Fields.textOrNull(request.getAllocationMode()), "ExactCount");
    List<DeviceSelector> selectors =
        new ArrayList<>(DeviceFields.selectors(request.getSelectors()));
    if (!mode.equals("ExactCount") && !mode.equals("All")) {
      selectors.add(new DeviceFields.Unknown("its allocationMode is unknown"));
    } else if (!allKnown) {
      selectors.add(new DeviceFields.Unknown("it has a request or constraint of an unknown kind"));
    }
    long count = Math.max(1, Math.min(LARGEST_COUNT, requireNonNullElse(request.getCount(), 1L)));
    return new Alternative(
        name,
        requireNonNullElse(request.getDeviceClassName(), "").intern(),
        List.copyOf(selectors),
        mode.equals("All") ? ClaimSpec.ALL : (int) count,
        Boolean.TRUE.equals(request.getAdminAccess()),
        Fields.orEmpty(request.getTolerations()).stream()
            .flatMap(DeviceClaims::toleration)
            .toList(),
        DeviceFields.byName(
            request.getCapacity() == null ? null : request.getCapacity().getRequests(),
            DeviceFields::thousandths));
  }

  /** Nothing for one that tolerates no taint that matters. */
  private static Stream<Toleration> toleration(DeviceToleration toleration) {
    String operator = requireNonNullElse(Fields.textOrNull(toleration.getOperator()), "Equal");
    Taint.Effect effect = DeviceFields.effect(toleration.getEffect());
    if ((effect == null && Fields.textOrNull(toleration.getEffect()) != null)
        || !(operator.equals("Equal") || operator.equals("Exists"))) {
      return Stream.empty();
    }
    return Stream.of(
        new Toleration(
            Fields.textOrNull(toleration.getKey()),
            operator.equals("Equal") ? requireNonNullElse(toleration.getValue(), "") : null,
            effect));
  }

  private static @Nullable String attributeOf(DeviceConstraint constraint) {
    return constraint.getMatchAttribute() != null
        ? constraint.getMatchAttribute()
        : constraint.getDistinctAttribute();
  }

  private static Stream<ClaimSpec.Constraint> constraint(DeviceConstraint constraint) {
    return Stream.ofNullable(attributeOf(constraint))
        .map(
            attribute ->
                new ClaimSpec.Constraint(
                    Set.copyOf(Fields.orEmpty(constraint.getRequests())),
                    attribute,
                    constraint.getMatchAttribute() == null));
  }
}
