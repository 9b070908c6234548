/** Takes victims from their notice to their exit, and keeps gangs whole. */
@NullMarked
package dev.berth.core.evict;

import org.jspecify.annotations.NullMarked;
