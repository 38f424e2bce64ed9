import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

export function useSize(element: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [width, setWidth] = useState(0);
  const [height, setHeight] = useState(0);
  useLayoutEffect(() => {
    const target = element.current!;
    const measureSize = (): void => {
      setWidth(target.clientWidth);
      setHeight(target.clientHeight);
    };
    measureSize();
    // Redrawing changes the element's height, which an observer may not do within its own call.
    const observer = new ResizeObserver(() => requestAnimationFrame(measureSize));
    observer.observe(target);
    return () => observer.disconnect();
  }, [element]);
  return { width, height };
}
