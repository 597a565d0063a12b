import mermaid from 'mermaid';

export interface Drawing {
  src: string;
  width: number;
  height: number;
}

const LIGHT = {
  background: '#f6f6f4',
  primaryColor: '#ffffff',
  primaryBorderColor: '#c4c3c0',
  primaryTextColor: '#1d1d1f',
};
const DARK = {
  background: '#1b1b1e',
  primaryColor: '#28282c',
  primaryBorderColor: '#505058',
  primaryTextColor: '#ececee',
};
let drawn = 0;

/** Renders a diagram as an image URL. Inside an `<img>`, an SVG cannot run scripts or load anything. */
export async function draw(source: string, isDark: boolean): Promise<Drawing> {
  const colours = isDark ? DARK : LIGHT;
  const fontFamily = 'Arial, sans-serif';
  mermaid.initialize({
    startOnLoad: false,
    securityLevel: 'strict',
    suppressErrorRendering: true,
    theme: 'base',
    fontFamily,
    themeVariables: {
      ...colours,
      fontFamily,
      darkMode: isDark,
      fontSize: '14px',
      lineColor: '#8a8a92',
      edgeLabelBackground: colours.background,
    },
  });
  const { svg } = await mermaid.render(`diagram-${++drawn}`, source);
  const [width = 600, height = 400] = /viewBox="([^"]+)"/.exec(svg)?.[1]?.split(' ').slice(2).map(Number) ?? [];
  return { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, width, height };
}
