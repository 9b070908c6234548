package dev.berth.kube.translate;

import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.Taint;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceSelector;
import dev.berth.core.rules.Verdict;
import dev.berth.kube.devices.CelSelector;
import dev.berth.kube.translate.fields.Fields;
import dev.berth.kube.translate.fields.Interner;
import dev.berth.kube.translate.fields.Quantities;
import dev.berth.kube.translate.fields.Selectors;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the fields that slices, classes and claims have in common. */
final class DeviceFields {
  private static final BigDecimal MOST = BigDecimal.valueOf(CelSelector.MOST_CAPACITY);
  private static final Interner<NodeSelector> NODES = new Interner<>();

  /** Stands for something in a claim or a class that is newer than Berth. */
  record Unknown(String doubt) implements DeviceSelector {
    @Override
    public Match test(Device device) {
      return new Match(Verdict.UNKNOWN, doubt, 1);
    }
  }

  private DeviceFields() {}

  static long thousandths(Quantity quantity) {
    return Quantities.value(quantity)
        .movePointRight(3)
        .min(MOST)
        .setScale(0, RoundingMode.CEILING)
        .longValueExact();
  }

  static <T, V> Map<String, V> byName(@Nullable Map<String, T> given, Function<T, V> translation) {
    Map<String, V> values = new HashMap<>();
    Fields.orEmpty(given).forEach((name, it) -> values.put(name.intern(), translation.apply(it)));
    return Map.copyOf(values);
  }

  static NodeSelector nodes(io.fabric8.kubernetes.api.model.NodeSelector selector) {
    return NODES.intern(Selectors.nodes(selector));
  }

  static List<DeviceSelector> selectors(
      @Nullable List<io.fabric8.kubernetes.api.model.resource.v1.DeviceSelector> selectors) {
    return Fields.orEmpty(selectors).stream()
        .map(it -> selector(it.getCel() == null ? null : it.getCel().getExpression()))
        .toList();
  }

  static DeviceSelector selector(@Nullable String expression) {
    return expression == null
        ? new Unknown("it has no CEL expression")
        : CelSelector.of(expression);
  }

  /** Null for {@code None}, and for an effect that is unknown, which Kubernetes treats alike. */
  static Taint.@Nullable Effect effect(@Nullable String name) {
    return name != null && (name.equals("NoSchedule") || name.equals("NoExecute"))
        ? Nodes.effect(name)
        : null;
  }
}
