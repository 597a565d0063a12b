// Runs in each page. The page is usable once it has drawn a composer, and a paragraph with the text is on the screen.
// With `listed`, its list of threads must also have that title.
globalThis.whenUsable = (text, listed) =>
  new Promise((resolve) => {
    const shows = (paragraph) => {
      if (!paragraph.textContent.includes(text)) return false;
      const { top, bottom } = paragraph.getBoundingClientRect();
      return bottom > 0 && top < innerHeight;
    };
    const look = () => {
      const hasComposer = document.querySelector('textarea, [contenteditable=true]');
      const hasList = !listed || document.querySelector('nav')?.textContent.includes(listed);
      if (!hasComposer || !hasList || ![...document.querySelectorAll('p')].some(shows))
        return requestAnimationFrame(look);
      // A timer set in a frame's callback fires after that frame is painted.
      setTimeout(() => {
        const loaded = performance.getEntries().filter((entry) => entry.transferSize);
        resolve({ usableMs: performance.now(), bytes: loaded.reduce((sum, entry) => sum + entry.transferSize, 0) });
      });
    };
    look();
  });
