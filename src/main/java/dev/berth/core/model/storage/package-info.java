/** Facts about claims, volumes and CSI drivers. */
@NullMarked
package dev.berth.core.model.storage;

import org.jspecify.annotations.NullMarked;
