export function Brand() {
  return (
    <span className="brand">
      <img src={`${import.meta.env.BASE_URL}favicon.svg`} alt="" width={22} height={22} />
      Onceward
    </span>
  );
}
