package dev.berth.kube.translate;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.Taint;
import dev.berth.core.model.devices.Capacity;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.DeviceSelector;
import dev.berth.core.model.devices.ResourceSlice;
import dev.berth.kube.translate.fields.Fields;
import dev.berth.kube.translate.fields.Interner;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.CapacityRequestPolicy;
import io.fabric8.kubernetes.api.model.resource.v1.CapacityRequestPolicyRange;
import io.fabric8.kubernetes.api.model.resource.v1.Counter;
import io.fabric8.kubernetes.api.model.resource.v1.CounterSet;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceAttribute;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceCapacity;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClassSpec;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceCounterConsumption;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSliceSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the devices that there are: ResourceSlices, DeviceClasses and DeviceTaintRules. */
public final class DeviceSlices {
  private static final NodeSelector NOWHERE = new NodeSelector(List.of());
  private static final ObjectMapper JSON = new ObjectMapper();

  // Thousands of devices are of one model.
  private static final Interner<Object> VALUES = new Interner<>();
  private static final Interner<Map<String, Capacity>> CAPACITIES = new Interner<>();
  private static final Interner<Map<String, Map<String, Long>>> COUNTERS = new Interner<>();

  private DeviceSlices() {}

  public static ResourceSlice slice(
      io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice slice) {
    ResourceSliceSpec spec = slice.getSpec();
    return new ResourceSlice(
        slice.getMetadata().getName(),
        spec.getDriver().intern(),
        spec.getPool().getName().intern(),
        requireNonNullElse(spec.getPool().getGeneration(), 0L),
        requireNonNullElse(spec.getPool().getResourceSliceCount(), 1L),
        Fields.orEmpty(spec.getDevices()).stream().map(device -> device(device, spec)).toList(),
        counters(spec.getSharedCounters(), CounterSet::getName, CounterSet::getCounters));
  }

  private static Device device(
      io.fabric8.kubernetes.api.model.resource.v1.Device device, ResourceSliceSpec slice) {
    boolean own = Boolean.TRUE.equals(slice.getPerDeviceNodeSelection());
    String node = Fields.textOrNull(own ? device.getNodeName() : slice.getNodeName());
    var selector = own ? device.getNodeSelector() : slice.getNodeSelector();
    boolean everywhere = Boolean.TRUE.equals(own ? device.getAllNodes() : slice.getAllNodes());
    return new Device(
        slice.getDriver().intern(),
        device.getName().intern(),
        attributes(Fields.orEmpty(device.getAttributes()), slice.getDriver()),
        CAPACITIES.intern(DeviceFields.byName(device.getCapacity(), DeviceSlices::capacity)),
        Boolean.TRUE.equals(device.getAllowMultipleAllocations()),
        counters(
            device.getConsumesCounters(),
            DeviceCounterConsumption::getCounterSet,
            DeviceCounterConsumption::getCounters),
        List.copyOf(
            Fields.orEmpty(device.getTaints()).stream()
                .map(taint -> taint(taint.getKey(), taint.getValue(), taint.getEffect()))
                .filter(Objects::nonNull)
                .toList()),
        node,
        node != null || everywhere
            ? null
            : selector == null ? NOWHERE : DeviceFields.nodes(selector),
        !Fields.orEmpty(device.getBindingConditions()).isEmpty());
  }

  private static Map<String, Object> attributes(Map<String, DeviceAttribute> given, String driver) {
    Map<String, Object> attributes = new HashMap<>();
    given.forEach(
        (name, attribute) -> {
          Object value = valueOf(attribute);
          if (value != null && name.contains("/")) {
            attributes.put(name.intern(), value);
          } else if (value != null) {
            attributes.putIfAbsent((driver + "/" + name).intern(), value);
          }
        });
    return Map.copyOf(attributes);
  }

  /** Null for a type that is newer than Berth. */
  private static @Nullable Object valueOf(DeviceAttribute attribute) {
    if (attribute.getString() != null) {
      return attribute.getString().intern();
    } else if (attribute.getVersion() != null) {
      return VALUES.intern(new Device.Version(attribute.getVersion()));
    }
    return attribute.getInt() != null ? attribute.getInt() : attribute.getBool();
  }

  private static Capacity capacity(DeviceCapacity capacity) {
    long total = amountOr(0, capacity.getValue());
    CapacityRequestPolicy policy = capacity.getRequestPolicy();
    if (policy == null) {
      return Capacity.of(total);
    }
    CapacityRequestPolicyRange range =
        Objects.requireNonNullElseGet(policy.getValidRange(), CapacityRequestPolicyRange::new);
    return new Capacity(
        total,
        amountOr(total, policy.getDefault()),
        amountOr(0, range.getMin()),
        amountOr(total, range.getMax()),
        amountOr(0, range.getStep()),
        Fields.orEmpty(policy.getValidValues()).stream()
            .map(DeviceFields::thousandths)
            .sorted()
            .toList());
  }

  private static long amountOr(long fallback, @Nullable Quantity quantity) {
    return quantity == null ? fallback : DeviceFields.thousandths(quantity);
  }

  private static <T> Map<String, Map<String, Long>> counters(
      @Nullable List<T> sets,
      Function<T, String> name,
      Function<T, Map<String, Counter>> counters) {
    Map<String, Map<String, Long>> all = new HashMap<>();
    for (T set : Fields.orEmpty(sets)) {
      all.put(
          name.apply(set).intern(),
          DeviceFields.byName(counters.apply(set), counter -> amountOr(0, counter.getValue())));
    }
    return COUNTERS.intern(Map.copyOf(all));
  }

  /** Null unless it keeps claims away. */
  private static @Nullable Taint taint(
      String key, @Nullable String value, @Nullable String effect) {
    Taint.Effect known = DeviceFields.effect(effect);
    return known == null
        ? null
        : new Taint(key.intern(), requireNonNullElse(value, "").intern(), known);
  }

  public static DeviceFact.DeviceClass deviceClass(DeviceClass deviceClass) {
    DeviceClassSpec spec =
        Objects.requireNonNullElseGet(deviceClass.getSpec(), DeviceClassSpec::new);
    return new DeviceFact.DeviceClass(
        deviceClass.getMetadata().getName().intern(),
        DeviceFields.selectors(spec.getSelectors()),
        Fields.textOrNull(spec.getExtendedResourceName()));
  }

  /**
   * Empty for a rule that has no effect. One with no selector taints every device, as it does in
   * kube-scheduler, although the API's reference says none. The name has the API version in front,
   * since a server can serve one rule in two.
   */
  public static Optional<DeviceFact> taintRule(String version, GenericKubernetesResource rule) {
    JsonNode spec = JSON.<JsonNode>valueToTree(rule.getAdditionalProperties()).path("spec");
    JsonNode devices = spec.path("deviceSelector");
    List<DeviceSelector> selectors = new ArrayList<>();
    devices
        .path("selectors")
        .forEach(it -> selectors.add(DeviceFields.selector(it.at("/cel/expression").textValue())));
    return Optional.ofNullable(
            taint(
                spec.at("/taint/key").asText(),
                spec.at("/taint/value").textValue(),
                spec.at("/taint/effect").textValue()))
        .map(
            taint ->
                new DeviceFact.TaintRule(
                    version + "/" + rule.getMetadata().getName(),
                    devices.path("deviceClassName").textValue(),
                    devices.path("driver").textValue(),
                    devices.path("pool").textValue(),
                    devices.path("device").textValue(),
                    List.copyOf(selectors),
                    taint));
  }
}
