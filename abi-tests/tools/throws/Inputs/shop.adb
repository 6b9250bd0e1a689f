with Ada.Containers.Vectors; procedure Shop is
   Refused : exception; package Lists is new Ada.Containers.Vectors (Positive, Integer);
   procedure Parse (N : Integer) is begin if N > 0 then raise Refused; end if; end;
   procedure Price (N : Integer) is Small : Positive := N; begin Small := Small - N; end;
begin
   for I in 1 .. 30 loop
      begin
         if I mod 3 = 0 then Price (I); else Parse (I); end if;
      exception when others => null;
      end;
   end loop;
   begin Price (Lists.Empty_Vector.Element (1)); exception when others => null; end;
end Shop;
