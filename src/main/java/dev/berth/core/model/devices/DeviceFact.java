package dev.berth.core.model.devices;

import dev.berth.core.model.Taint;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An object of Dynamic Resource Allocation. A kind, a namespace and a name identify each. */
public sealed interface DeviceFact
    permits ResourceClaim,
        ResourceSlice,
        DeviceFact.DeviceClass,
        DeviceFact.Template,
        DeviceFact.TaintRule,
        DeviceFact.Unserved {
  String kind();

  default String namespace() {
    return "";
  }

  String name();

  /**
   * The devices that meet all its selectors.
   *
   * @param extendedResource the plain request that it serves on a node with no device plugin
   */
  record DeviceClass(String name, List<DeviceSelector> selectors, @Nullable String extendedResource)
      implements DeviceFact {
    /** Before its name, this makes the resource that every class serves. */
    public static final String PREFIX = "deviceclass.resource.kubernetes.io/";

    private static final Map<String, String> WELL_KNOWN =
        Map.of("gpu.nvidia.com", "nvidia.com/gpu", "gpu.amd.com", "amd.com/gpu");

    /** What a class's devices count as, unless the policy says otherwise. */
    public static String resourceOf(String name, @Nullable String extendedResource) {
      return WELL_KNOWN.getOrDefault(
          name, extendedResource != null ? extendedResource : PREFIX + name);
    }

    @Override
    public String kind() {
      return "DeviceClass";
    }
  }

  /** Each pod that names it gets a claim of its own. */
  record Template(String namespace, String name, ClaimSpec spec) implements DeviceFact {
    @Override
    public String kind() {
      return "ResourceClaimTemplate";
    }
  }

  /** Taints the devices that meet all its tests. A null one stands for any. */
  record TaintRule(
      String name,
      @Nullable String deviceClass,
      @Nullable String driver,
      @Nullable String pool,
      @Nullable String device,
      List<DeviceSelector> selectors,
      Taint taint)
      implements DeviceFact {
    @Override
    public String kind() {
      return "DeviceTaintRule";
    }
  }

  /**
   * The API server does not serve a kind, or not to Berth, which then leaves devices to
   * kube-scheduler.
   *
   * @param name as RBAC has it
   */
  record Unserved(String name) implements DeviceFact {
    @Override
    public String kind() {
      return "Watch";
    }
  }
}
