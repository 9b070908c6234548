package dev.berth.kube;

import static java.util.Objects.requireNonNullElse;

import io.smallrye.config.ConfigMappings.ConfigClass;
import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.ConfigSourceInterceptorContext;
import io.smallrye.config.ConfigValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Strips the settings, and gives a blank one its default, as a Helm value that is left empty. */
public final class BlankSettings implements ConfigSourceInterceptor {
  private static final Map<String, String> DEFAULTS =
      ConfigClass.configClass(Settings.class).getProperties();

  @Override
  public @Nullable ConfigValue getValue(ConfigSourceInterceptorContext context, String name) {
    ConfigValue given = context.proceed(name);
    if (!name.startsWith("berth.") || given == null || given.getValue() == null) {
      return given;
    }
    String text = given.getValue().strip();
    return given.withValue(text.isEmpty() ? requireNonNullElse(DEFAULTS.get(name), "") : text);
  }
}
